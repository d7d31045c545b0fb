"""The packaged program's entry: a worker, or else the command line and its window."""

import os
import sys

from overread.jobs.installation import WORKER_FLAG


def main() -> int:
    _attach_streams()
    _spare_other_programs()
    if sys.argv[1:2] == [WORKER_FLAG]:
        from overread.jobs.worker_main import main as serve

        serve()
    from overread_desktop.launch import main as launch

    return launch()


def _attach_streams() -> None:
    """A Windows program without a console has none, and libraries write to them."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def _spare_other_programs() -> None:
    """A PDF reader started from here must not load our libraries. Workers set the path anew."""
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if before := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = before


if __name__ == "__main__":
    sys.exit(main())
