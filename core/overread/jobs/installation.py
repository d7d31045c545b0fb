"""What differs between the packaged program and one that Python runs from source."""

import sys
from pathlib import Path

WORKER_FLAG = "--as-worker"
CHECKSUMS, BUILD_RECORD, MODEL_PACK = "SHA256SUMS", "build.json", "overread-models"


def program_folder() -> Path | None:
    """Where the packaged program lies; None when run from source."""
    return Path(sys.executable).resolve().parent if getattr(sys, "frozen", False) else None


def worker_command() -> list[str]:
    if folder := program_folder():
        # Not sys.executable: on Windows the window's own program has no standard streams.
        return [str(folder / f"overread{Path(sys.executable).suffix}"), WORKER_FLAG]
    return [sys.executable, "-P", "-m", "overread.jobs.worker_main"]


def model_pack() -> Path | None:
    """A folder of models inside the packaged program's, or else beside it."""
    folder = program_folder()
    places = (folder / MODEL_PACK, folder.parent / MODEL_PACK) if folder else ()
    return next((place for place in places if place.is_dir()), None)
