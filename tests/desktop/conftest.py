from contextlib import ExitStack

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QPushButton

from overread import Session
from overread_desktop.main_window import MainWindow
from support.dated_site import on_workers_of

PATIENCE = 120_000


class User:
    """Works the window through its visible controls."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    def press(self, text, within=None):
        # Widgets that were just added to a layout are shown by the event loop.
        self.qtbot.wait(1)
        buttons = (within or self.window).findChildren(QPushButton)
        button = next(at for at in buttons if at.text().strip() == text and at.isVisible())
        assert button.isEnabled()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, str(text))

    def dialog(self, kind):
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def wait(self, condition=None):
        self.qtbot.waitUntil(
            lambda: self.window.backend.idle and (condition is None or bool(condition())),
            timeout=PATIENCE,
        )


@pytest.fixture
def open_window(qtbot):
    windows, borrowed = [], ExitStack()

    def opened(workspace, warm=None):
        session = Session(workspace)
        if warm:
            borrowed.enter_context(on_workers_of(warm, session))
        windows.append(window := MainWindow(session))
        window.show()
        qtbot.waitExposed(window)
        user = User(qtbot, window)
        user.wait()
        return user

    yield opened
    # First, since a window that closes ends its workers.
    borrowed.close()
    for window in windows:
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [each for each in QApplication.topLevelWidgets() if each.isVisible()]
