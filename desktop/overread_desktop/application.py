import signal

from PySide6.QtWidgets import QApplication

from overread.operations.session import Session
from overread_desktop.main_window import MainWindow


def run_window(session: Session, *, demo: bool) -> int:
    # Qt's loop would hold Ctrl-C back. Every write is atomic, and workers end with their parent.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(["overread"])
    window = MainWindow(session)
    window.resize(window.size().boundedTo(application.primaryScreen().availableSize()))
    window.show()
    if demo:
        window.open_demo()
    return application.exec()
