"""Fills the frame with the pages, and keeps how they were left."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from overread.domain.wording import join
from overread.operations.session import Session
from overread_desktop import theme
from overread_desktop.frame import Frame, note_time
from overread_desktop.main_window import MainWindow
from overread_desktop.opening import application, open_frame, settle_memory
from overread_desktop.widgets.basics import confirm

_REFUSAL_MILLISECONDS = 15_000


def run_window(session: Session, *, demo: bool) -> int:
    frame = open_frame()
    if not frame.isVisible():
        return 0
    window = furnish(frame, session)
    settle_memory()
    window.backend.contents_changed.connect(
        lambda _: QTimer.singleShot(0, lambda: note_time("ready")),
        Qt.ConnectionType.SingleShotConnection,
    )
    if demo:
        window.open_demo()
    return application().exec()


def furnish(frame: Frame, session: Session) -> MainWindow:
    window, memory = MainWindow(session, theme.PALETTES[frame.theme]), frame.memory
    is_confirmed = False

    def close_anyway() -> None:
        nonlocal is_confirmed
        is_confirmed = True
        QTimer.singleShot(0, frame.close)

    def may_close() -> bool:
        running = [at.title for at in window.backend.jobs if not at.job.cancelled]
        if running and not is_confirmed:
            question = (
                f"Still running: {join(list(dict.fromkeys(running)))}.\n\nClosing stops it. What "
                "has finished is kept, and an audit or a repair can go on from where it stopped."
            )
            confirm(window, question, "Stop and close", close_anyway, "Keep working")
            return False
        memory.keep(**window.layout_state())
        return True

    show_notices(window)
    frame.may_close = may_close
    frame.fill(window)
    window.restore_layout(memory.recall)
    return window


def show_notices(window: MainWindow) -> None:
    window.backend.noticed.connect(lambda notice: window.notice.say("worse", notice))
    # It may still be saying that the workspace is damaged.
    window.backend.restored.connect(window.notice.hide)


def show_refusal(message: str) -> None:
    for opened in application().topLevelWidgets():
        opened.hide()
    if application().platformName() != "offscreen":
        box = QMessageBox(QMessageBox.Icon.Information, "Overread", message)
        box.setTextFormat(Qt.TextFormat.PlainText)
        # A script may have started it, with nobody there to answer.
        QTimer.singleShot(_REFUSAL_MILLISECONDS, box.accept)
        box.exec()
