"""One of the user's studies, beside what the model will be given."""

from PySide6.QtWidgets import QWidget

from overread.domain.cases import Case, Dataset
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN
from overread.domain.pooling import chosen_slices
from overread.operations.viewing import (
    ListCases,
    ViewImage,
    ViewShift,
    list_cases,
    view_image,
    view_shift,
)
from overread_desktop.backend import Backend
from overread_desktop.widgets.basics import STRETCH, button, chooser, column, label, refill, row
from overread_desktop.widgets.viewer import View, Viewer
from overread_models.card import InputSpec, Pooling

_PANE_HEIGHT = 292
_ADVICE = (
    "Is the anatomy whole and the right way up, and are black and white the right way round? A "
    "stretched look is right if the model was trained that way."
)


class Preview(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._datasets: dict[str, Dataset] = {}
        self._cases: list[Case] = []
        self._at = 0
        self._spec: InputSpec | None = None
        self._pooling = Pooling()
        self.data = chooser("Studies to preview")
        self.original, self.seen = (Viewer(View(self), at) for at in ("Study", "Model's input"))
        self.caption = label(role="small")
        self._buttons = [
            button("‹", lambda: self._step(-1), "tool", "Previous image"),
            button("›", lambda: self._step(1), "tool", "Next image"),
        ]
        panes = []
        for title, pane in (("The study", self.original), ("What the model sees", self.seen)):
            pane.setFixedHeight(_PANE_HEIGHT)
            # Windowing it would show something that the model is not given.
            pane.setEnabled(False)
            pane.setToolTip("")
            panes.append((column(label(title, "strong", wrap=False), pane, gap=4), 1))
        top = row((self.data, 1), *self._buttons)
        self.setLayout(column(top, row(*panes), self.caption, label(_ADVICE, "muted"), STRETCH))
        self.data.currentIndexChanged.connect(self._list_cases)
        self._say("Add studies, and one is shown here.")

    def offer(self, datasets: tuple[Dataset, ...]) -> None:
        self._datasets = {each.name: each for each in datasets}
        for control in (self.data, *self._buttons):
            control.setEnabled(bool(datasets))
        if refill(self.data, ((name, name) for name in self._datasets)):
            self._list_cases()

    def prepare_as(self, spec: InputSpec, pooling: Pooling) -> None:
        if (spec, pooling) != (self._spec, self._pooling):
            moved = self._spec is None or pooling != self._pooling
            self._spec, self._pooling = spec, pooling
            self._fetch(original=moved)

    def suspend(self, reason: str) -> None:
        self._spec = None
        self._backend.forget((self, "seen"))
        self.seen.show_message(reason)

    def stop(self) -> None:
        for part in ("cases", "original", "seen"):
            self._backend.forget((self, part))

    def _list_cases(self) -> None:
        self.stop()
        self._cases = []
        if name := self.data.currentData():
            self._say("Loading…")
            self._backend.fetch(
                (self, "cases"), list_cases, ListCases(data=name), self._take, self._say
            )

    def _take(self, cases: list[Case]) -> None:
        self._cases, self._at = cases, 0
        self._fetch(original=True)

    def _step(self, by: int) -> None:
        if self._cases:
            self._at = (self._at + by) % len(self._cases)
            self._fetch(original=True)

    def _fetch(self, *, original: bool) -> None:
        if not self._cases or self._spec is None:
            return
        case = self._cases[self._at]
        source = case.source(self._datasets[self.data.currentData()].folder)
        used = chosen_slices(self._pooling, source.count, source.positions)
        index = used[len(used) // 2]
        where = f", slice {index + 1} of {source.count}" if source.count > 1 else ""
        self.caption.setText(f"Image {self._at + 1:,} of {len(self._cases):,}{where}")
        # The old picture must not stand for the new setting while that is being drawn.
        self.seen.show_message("Loading…")
        fetch = self._backend.fetch
        if original:
            self.original.show_message("Loading…")
            shown, failed = self.original.show_picture, self.original.show_message
            request = ViewImage(source=source, slice=index)
            fetch((self, "original"), view_image, request, shown, failed, "pictures")
        # Both panes show one slice, which a 3-D network's resampled volume may not hold.
        spec = self._spec.model_copy(update={"depth": None}) if source.count > 1 else self._spec
        seen = ViewShift(source=source, slice=index, spec=spec, condition=CLEAN, seed=0)
        fetch((self, "seen"), view_shift, seen, self._show_seen, self._cannot_see, "pictures")

    def _show_seen(self, pictures: list[Picture]) -> None:
        self.seen.show_picture(pictures[0])

    def _cannot_see(self, message: str) -> None:
        # The path is too long for the pane.
        reason = message.rpartition("cannot be shown: ")[2]
        self.seen.show_message(f"The model cannot be given this image: {reason}")

    def _say(self, message: str) -> None:
        for pane in (self.original, self.seen):
            pane.show_message(message)
