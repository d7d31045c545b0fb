"""From the start of the process to a window on screen. Nothing here may import the engine."""

import gc
import signal
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from overread_desktop.frame import Frame

# The window's thread waits this long for a busy thread at every call from Qt, and a repaint makes
# hundreds. Python's own 5 ms would add up to a visible stall.
_SWITCH_SECONDS = 0.0002
_POLL_MILLISECONDS = 10


@cache
def application() -> QApplication:
    return QApplication(["overread"])


@cache
def open_frame() -> Frame:
    """Shows the window, and keeps it answering until the rest of the program has been imported."""
    # Qt's loop would hold Ctrl-C back. Every write is atomic, and workers end with their parent.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Imports make no garbage, yet looking for it would take a third of their time.
    gc.disable()
    application()
    frame = Frame()
    frame.show()
    loading, loop = threading.Thread(target=_import_the_rest, daemon=True), QEventLoop()
    timer = QTimer(interval=_POLL_MILLISECONDS)
    timer.timeout.connect(lambda: None if loading.is_alive() else loop.quit())
    application().processEvents()
    loading.start()
    timer.start()
    loop.exec()
    loading.join()
    return frame


def settle_memory() -> None:
    """Spares each later collection a walk through all that has loaded, which would be a stall."""
    gc.freeze()
    gc.enable()


def _import_the_rest() -> None:
    # A fault is raised again, and reported, when the main thread imports the same modules.
    with suppress(Exception):
        import_module("overread.cli.main")
        import_module("overread_desktop.application")
