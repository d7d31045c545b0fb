from abc import abstractmethod

from PySide6.QtWidgets import QStackedWidget, QWidget

from overread.domain.conversation import Focus
from overread.operations.listing import Contents
from overread_desktop.backend import Backend
from overread_desktop.widgets.basics import Part, column, label, row


class Page(QWidget):
    """A title with its controls, above either the page's body or what to do to fill it."""

    def __init__(self, backend: Backend, title: str) -> None:
        super().__init__()
        self.backend = backend
        self.title = title
        self._stack = QStackedWidget()
        backend.contents_changed.connect(self.show_contents)

    def arrange(
        self, controls: tuple[Part, ...], body: QWidget, empty: QWidget | None = None
    ) -> None:
        self._stack.addWidget(body)
        if empty:
            self._stack.addWidget(empty)
        heading = label(self.title, "title", wrap=False)
        heading.setContentsMargins(0, 0, 12, 0)
        layout = column(row(heading, *controls), (self._stack, 1), gap=10)
        layout.setContentsMargins(18, 12, 18, 12)
        self.setLayout(layout)

    def set_empty(self, empty: bool) -> None:
        self._stack.setCurrentIndex(int(empty))

    def hasHeightForWidth(self) -> bool:
        # Or each change of one page would wrap every label of all the others again.
        return False

    def in_view(self) -> Focus:
        """What "this" means to the assistant while the page is shown."""
        return Focus()

    @abstractmethod
    def show_contents(self, contents: Contents) -> None:
        """Called whenever what the workspace holds has changed."""
