"""The keyboard shortcuts. Help lists them from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabBar, QWidget

if TYPE_CHECKING:
    from overread_desktop.main_window import MainWindow

ASSISTANT_KEY, HELP_KEY = "Ctrl+J", "F1"


@dataclass(frozen=True)
class Key:
    keys: str
    meaning: str
    action: Callable[[], object]


def page_key(number: int) -> str:
    return f"Ctrl+{number}"


def native(keys: str) -> str:
    """As this system writes them: a Mac has Command for Ctrl."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def bind_keys(window: "MainWindow") -> list[Key]:
    def step_tab(step: int) -> None:
        _step_tab(window.all_pages[window.pages.currentIndex()], step)

    keys = [
        *(
            Key(page_key(number), f"Go to {page.title}", partial(window.go_to, page))
            for number, page in enumerate(window.all_pages, 1)
        ),
        Key("Ctrl+PgDown", "Next tab of the page", partial(step_tab, 1)),
        Key("Ctrl+PgUp", "Previous tab of the page", partial(step_tab, -1)),
        Key(ASSISTANT_KEY, "Show or hide the assistant", window.rail.assistant.toggle),
        Key("Ctrl+T", "Add a tool", window.overview.add_tool),
        Key("Ctrl+O", "Add studies", window.add_studies),
        Key("Ctrl+I", "Import a tool's results", window.monitor.import_results),
        Key("F5", "Show what a command has added meanwhile", window.backend.refresh),
        Key(HELP_KEY, "Help", window.open_help),
        Key("Ctrl+Q", "Close Overread", lambda: window.window().close()),
    ]
    for key in keys:
        QShortcut(QKeySequence(key.keys), window).activated.connect(key.action)
    return keys


def _step_tab(page: QWidget, step: int) -> None:
    if bars := [bar for bar in page.findChildren(QTabBar) if bar.isVisible()]:
        bar = min(bars, key=lambda at: at.mapTo(page, at.rect().topLeft()).y())
        ahead = ((bar.currentIndex() + step * far) % bar.count() for far in range(1, bar.count()))
        usable = (at for at in ahead if bar.isTabEnabled(at) and bar.isTabVisible(at))
        bar.setCurrentIndex(next(usable, bar.currentIndex()))
