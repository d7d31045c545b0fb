"""Real public data, read in place."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("OVERREAD_TEST_DATA", ROOT.parent / "shared"))


def shared(path: str) -> Path:
    if not (SHARED / path).exists():
        pytest.skip(f"{path} is not in the test data folder; set OVERREAD_TEST_DATA.")
    return SHARED / path
