from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from overread.domain import wording
from overread.domain.cases import pseudonym
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN, Condition
from overread.operations.viewing import REMOVED, AuditScores, ViewShift, view_shift
from overread_desktop.backend import Backend
from overread_desktop.widgets.basics import button, column, label, row
from overread_desktop.widgets.viewer import View, Viewer

_NOT_SCORED = "This level was settled early, on a sample that this study is not in."


class CasePair(QWidget):
    """One case as the model saw it, beside its shifted self, with both scores."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._subject: tuple[AuditScores, str] | None = None
        self._condition = self._chosen_for = CLEAN
        self._order: tuple[int, ...] = ()
        self._position = 0
        view = View(self)
        self.original, self.shifted = Viewer(view, "Unchanged image"), Viewer(view, "Shifted image")
        self.before, self.after = label(wrap=False), label(wrap=False)
        self.case = label(role="small")
        self.case.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for viewer in (self.original, self.shifted):
            viewer.stepped.connect(self.step)
        self.setLayout(
            column(
                (row(self.original, self.shifted, gap=6), 1),
                row((self.before, 1), (self.after, 1), gap=6),
                row(
                    button("‹", lambda: self.step(-1), "tool", "Previous case"),
                    (self.case, 1),
                    button("›", lambda: self.step(1), "tool", "Next case, most changed first"),
                    button("Reset view", view.reset, "tool"),
                    gap=6,
                ),
                gap=3,
            )
        )

    def show_cases(self, scores: AuditScores, finding: str, at: Condition, position: int) -> None:
        """The studies that were scored under this condition, in the gallery's order."""
        self._subject, self._chosen_for = (scores, finding), at
        self._order, self._position = scores.changes(at, finding).order, position
        self._clear()
        self.show_level(at)

    def show_level(self, condition: Condition) -> None:
        """The same case at another level."""
        self._condition = condition
        if self._subject is None or not self._order:
            return
        scores, finding = self._subject
        case = self._order[self._position]
        first = scores.example(case, self._chosen_for, finding)
        image, index = first.image, first.slice
        reference = wording.reference_text(first.has_finding, finding)
        place = f"{self._position + 1:,} of {len(self._order):,}"
        self.case.setText(f"{place}  ·  {pseudonym(image, index)}  ·  {reference}")

        def show(pictures: list[Picture] | str) -> None:
            # Scores change with their images, never ahead of them.
            for index, viewer in enumerate((self.original, self.shifted)):
                if isinstance(pictures, str):
                    viewer.show_message(pictures)
                else:
                    viewer.show_picture(pictures[index])
            self.before.setText(
                wording.outcome(finding, first.baseline_score, first.baseline_flagged)
            )
            if scores.scored(condition, finding)[case]:
                now = scores.example(case, condition, finding)
                self.after.setText(wording.outcome(finding, now.shifted_score, now.shifted_flagged))
            else:
                self.after.clear()
                self.shifted.show_message(_NOT_SCORED)

        if source := scores.sources.get(image):
            spec, seed = scores.card.input, scores.audit.provenance.seed
            request = ViewShift(
                source=source, slice=index or 0, spec=spec, condition=condition, seed=seed
            )
            self._backend.fetch(self, view_shift, request, show, show, "pictures")
        else:
            self._backend.forget(self)
            show(REMOVED)

    def step(self, cases: int) -> None:
        if self._order:
            self._position = (self._position + cases) % len(self._order)
            self._clear()
            self.show_level(self._condition)

    def _clear(self) -> None:
        for viewer, caption in ((self.original, self.before), (self.shifted, self.after)):
            viewer.show_message("Opening…")
            caption.clear()
