import signal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from overread.operations.session import Session
from overread_desktop.main_window import MainWindow

_REFUSAL_MILLISECONDS = 15_000


def run_window(session: Session, *, demo: bool) -> int:
    # Qt's loop would hold Ctrl-C back. Every write is atomic, and workers end with their parent.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(["overread"])
    window = MainWindow(session)
    show_notices(window)
    window.resize(window.size().boundedTo(application.primaryScreen().availableSize()))
    window.show()
    if demo:
        window.open_demo()
    return application.exec()


def show_notices(window: MainWindow) -> None:
    window.backend.noticed.connect(lambda notice: window.notice.say("worse", notice))
    # It may still be saying that the workspace is damaged.
    window.backend.restored.connect(window.notice.hide)


def show_refusal(message: str) -> None:
    application = QApplication(["overread"])
    if application.platformName() != "offscreen":
        box = QMessageBox(QMessageBox.Icon.Information, "Overread", message)
        box.setTextFormat(Qt.TextFormat.PlainText)
        # A script may have started it, with nobody there to answer.
        QTimer.singleShot(_REFUSAL_MILLISECONDS, box.accept)
        box.exec()
