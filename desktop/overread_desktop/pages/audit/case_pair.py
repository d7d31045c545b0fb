from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from overread.domain import wording
from overread.domain.audit_run import Audit
from overread.domain.cases import pseudonym
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN, Condition
from overread.domain.scores import UNKNOWN
from overread.operations.viewing import AuditScores, ViewShift, view_shift
from overread_desktop.backend import Backend
from overread_desktop.widgets.basics import button, column, label, row
from overread_desktop.widgets.viewer import View, Viewer


class CasePair(QWidget):
    """One case as the model saw it, beside its shifted self, with both scores."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._subject: tuple[Audit, AuditScores, str] | None = None
        self._condition = self._chosen_for = CLEAN
        self._order: list[int] = []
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

    def show_cases(self, audit: Audit, scores: AuditScores, finding: str, at: Condition) -> None:
        """Starts with the case that this condition changed most."""
        self._subject, self._chosen_for = (audit, scores, finding), at
        self._order, self._position = scores.most_changed(at, finding), 0
        self._clear()
        self.show_level(at)

    def show_level(self, condition: Condition) -> None:
        """The same case at another level."""
        self._condition = condition
        if self._subject is None:
            return
        audit, scores, finding = self._subject
        case = self._order[self._position]
        image, index = scores.scores.to_show(scores.card, case, self._chosen_for, finding)
        truth = scores.truth[case, scores.card.findings.index(finding)]
        reference = wording.reference_text(None if truth == UNKNOWN else bool(truth), finding)
        place = f"{self._position + 1:,} of {len(self._order):,}"
        self.case.setText(f"{place}  ·  {pseudonym(image, index)}  ·  {reference}")

        def show(pictures: list[Picture] | str) -> None:
            # Scores change with their images, never ahead of them.
            self.before.setText(wording.outcome(finding, *scores.outcome(case, CLEAN, finding)))
            self.after.setText(wording.outcome(finding, *scores.outcome(case, condition, finding)))
            for index, viewer in enumerate((self.original, self.shifted)):
                if isinstance(pictures, str):
                    viewer.show_message(pictures)
                else:
                    viewer.show_picture(pictures[index])

        if source := scores.sources.get(image):
            spec, seed = scores.card.input, audit.provenance.seed
            request = ViewShift(
                source=source, slice=index or 0, spec=spec, condition=condition, seed=seed
            )
            self._backend.fetch(self, view_shift, request, show, show, "pictures")
        else:
            self._backend.forget(self)
            show("These studies have been removed from the workspace.")

    def step(self, cases: int) -> None:
        if self._order:
            self._position = (self._position + cases) % len(self._order)
            self._clear()
            self.show_level(self._condition)

    def _clear(self) -> None:
        for viewer, caption in ((self.original, self.before), (self.shifted, self.after)):
            viewer.show_message("Opening…")
            caption.clear()
