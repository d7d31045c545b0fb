"""Files that Overread ships: the catalogue, prompts, migrations, fonts and icons."""

import tomllib
from pathlib import Path
from typing import Any


def resource_path(name: str) -> Path:
    return Path(__file__).parent / name


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(resource_path(name).read_text(encoding="utf-8"))
