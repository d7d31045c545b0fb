from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton

from overread_desktop import theme
from overread_desktop.keys import ASSISTANT_KEY, HELP_KEY, native, page_key
from overread_desktop.pages.page import Page
from overread_desktop.widgets.basics import STRETCH, button, column, label, row

_WIDE, _NARROW = 156, 62


class Rail(QFrame):
    """The way to each page. It shrinks to its icons to make room for the assistant."""

    def __init__(
        self,
        pages: Sequence[Page],
        go_to: Callable[[Page], None],
        show_assistant: Callable[[bool], None],
        open_help: Callable[[], None],
    ) -> None:
        super().__init__()
        self.setObjectName("rail")
        self._buttons: list[QPushButton] = []
        self.links = {
            page: self._link(page.title, page_key(number), partial(go_to, page))
            for number, page in enumerate(pages, 1)
        }
        group = QButtonGroup(self)
        for link in self.links.values():
            group.addButton(link)
        self.assistant = self._link("Assistant", ASSISTANT_KEY, lambda: None)
        self._show_assistant = show_assistant
        self.assistant.toggled.connect(self._make_room)
        helping = self._link("Help", HELP_KEY, open_help)
        helping.setCheckable(False)
        logo, self._name = label(), label("Overread", "heading")
        logo.setPixmap(theme.icon("overread").pixmap(26, 26))
        brand = row(logo, self._name, STRETCH, margin=10)
        *jobs, settings = self.links.values()
        foot = (self.assistant, helping, settings)
        self.setLayout(column(brand, *jobs, STRETCH, *foot, gap=3, margin=8))
        self._set_narrow(False)

    def tint(self, colour: str) -> None:
        for link in self._buttons:
            link.setIcon(theme.icon(link.accessibleName().lower(), colour))

    def _link(self, title: str, key: str, on_click: Callable[[], None]) -> QPushButton:
        link = button("", on_click, tip=f"{title} ({native(key)})")
        link.setAccessibleName(title)
        link.setCheckable(True)
        link.setIconSize(QSize(20, 20))
        link.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._buttons.append(link)
        return link

    def _make_room(self, shown: bool) -> None:
        # Never both at their widest, even for a moment: the window would grow, and stay so.
        self._set_narrow(True)
        self._show_assistant(shown)
        self._set_narrow(shown)

    def _set_narrow(self, narrow: bool) -> None:
        self.setFixedWidth(_NARROW if narrow else _WIDE)
        self._name.setHidden(narrow)
        for link in self._buttons:
            link.setText("" if narrow else f"  {link.accessibleName()}")
