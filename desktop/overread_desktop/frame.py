"""The top-level window. It needs only Qt, so it is on screen while the engine is still loading."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QColor, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from overread_desktop.memory import Memory
from overread_resources import resource_path

# The palettes' background and muted text. Importing them would load the engine.
OPENING_COLOURS = {"dark": ("#111418", "#9ba7b4"), "light": ("#f1f3f6", "#566270")}
_LOGO_PIXELS = 56


def note_time(event: str) -> None:
    """For timing the start from outside, even of a frozen program that has no terminal."""
    if file := os.environ.get("OVERREAD_TIMINGS"):
        with Path(file).open("a", encoding="utf-8") as timings:
            print(event, time.time(), time.process_time(), file=timings)


class Frame(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.memory = Memory()
        self.theme = "light" if self.memory.recall("theme") == "light" else "dark"
        self.may_close: Callable[[], bool] = lambda: True
        self._content: QWidget | None = None
        self._is_painted = False
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.setWindowTitle("Overread")
        self.setWindowIcon(QIcon(str(resource_path("icons/overread.svg"))))
        # Qt brings a window back from a screen that has gone.
        if not self.restoreGeometry(self.memory.geometry()):
            self.resize(1366, 768)
            if self.size().boundedTo(self.screen().availableSize()) != self.size():
                self.resize(self.screen().availableSize())
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def fill(self, content: QWidget) -> None:
        self._content = content
        self._layout.addWidget(content)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._content is None:
            self._paint_opening()
        if not self._is_painted:
            self._is_painted = True
            note_time("window")

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.may_close())
        if event.isAccepted() and self._content:
            self.memory.keep(geometry=self.saveGeometry())
            # At once, though its jobs may take a moment to stop.
            self.hide()
            self._content.close()

    def _paint_opening(self) -> None:
        background, text = OPENING_COLOURS[self.theme]
        area, centre = self.rect(), Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.fillRect(area, QColor(background))
            logo = area.adjusted(0, 0, 0, _LOGO_PIXELS - area.height())
            self.windowIcon().paint(painter, logo.translated(0, area.height() // 2 - 80), centre)
            painter.setPen(QColor(text))
            painter.drawText(area, centre, "Opening the workspace…")
