from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from overread.domain import real_shift_wording as words
from overread.domain.picture import Picture
from overread.domain.real_shift import DataComparison
from overread.operations.real_shift.stored import ViewDifference, view_difference
from overread_desktop.backend import Backend
from overread_desktop.widgets.basics import button, column, label, row
from overread_desktop.widgets.viewer import View, Viewer

_HEIGHT = 220
_PANES = ("Before the shifts", "After the shifts", "The other data set")


class Pictures(QFrame):
    """A typical image of one side, the same under the shifts, and one of the other side."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.setObjectName("card")
        self._backend = backend
        self._examples: list[tuple[Picture, ...]] = []
        self._position = 0
        view = View(self)
        self.viewers = [Viewer(view, name) for name in _PANES]
        self._titles = [label(role="strong") for _ in _PANES]
        self._place = label(role="small")
        self._place.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for viewer in self.viewers:
            viewer.setFixedHeight(_HEIGHT)
            viewer.stepped.connect(self.step)
        self.setLayout(
            column(
                row(*((title, 1) for title in self._titles), gap=6),
                row(*((viewer, 1) for viewer in self.viewers), gap=6),
                row(
                    button("‹", lambda: self.step(-1), "tool", "Previous images"),
                    (self._place, 1),
                    button("›", lambda: self.step(1), "tool", "Next images"),
                    button("Reset view", view.reset, "tool"),
                ),
                gap=4,
                margin=10,
            )
        )

    def show_comparison(self, comparison: DataComparison) -> None:
        titles = words.picture_titles(comparison)
        for at, (title, viewer) in enumerate(zip(self._titles, self.viewers, strict=True)):
            title.setText(titles[at] if titles[at:] else "")
            title.setVisible(at < len(titles))
            viewer.setVisible(at < len(titles))
        self._backend.forget(self)
        self._say("Opening…")
        self.setVisible(bool(comparison.data_examples))
        if comparison.data_examples:
            request = ViewDifference(run=comparison.run)
            self._backend.fetch(self, view_difference, request, self._show, self._say, "pictures")

    def step(self, by: int) -> None:
        if self._examples:
            self._position = (self._position + by) % len(self._examples)
            for viewer, picture in zip(self.viewers, self._examples[self._position], strict=False):
                viewer.show_picture(picture)
            place = f"{self._position + 1} of {len(self._examples)}"
            self._place.setText(f"{place}  ·  {words.PICTURES_CAPTION}")

    def _show(self, examples: list[tuple[Picture, ...]]) -> None:
        self._say("These images are no longer available.")
        self._examples = examples
        self.step(0)

    def _say(self, message: str) -> None:
        self._examples, self._position = [], 0
        self._place.clear()
        for viewer in self.viewers:
            viewer.show_message(message)
