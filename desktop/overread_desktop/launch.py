"""The `overread` program: the command line, which opens the window when given no command."""

import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from overread.operations.session import Session

_WITH_A_VALUE = ("--workspace", "--assistant")


class DesktopWindow:
    """Qt is imported only when a window is wanted, so commands run where it cannot load."""

    def unavailable(self) -> str | None:
        screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        if sys.platform == "linux" and not any(map(os.environ.get, screens)):
            return "There is no display."
        try:
            import PySide6.QtWidgets  # noqa: F401
        except ImportError as error:
            return f"Qt cannot be loaded ({error})."
        return None

    def open(self, session: "Session", *, demo: bool) -> int:
        from overread_desktop.application import run_window

        return run_window(session, demo=demo)

    def refuse(self, message: str) -> None:
        if sys.stderr is None or not sys.stderr.isatty():
            from overread_desktop.application import show_refusal

            show_refusal(message)


def _wants_window(arguments: list[str]) -> bool:
    """Only a guess, made before the parser can be loaded. A wrong no just shows it later."""
    words = iter(arguments)
    rest = [at for at in words if at not in _WITH_A_VALUE or next(words, "-").startswith("-")]
    return rest in ([], ["demo"])


def main() -> int:
    if _wants_window(sys.argv[1:]) and DesktopWindow().unavailable() is None:
        from overread_desktop.opening import open_frame

        open_frame()
    try:
        from overread.cli.main import main as run_command
    except KeyboardInterrupt:
        return 130
    return run_command(sys.argv[1:], DesktopWindow())
