"""The original, the counterfactual and a map in linked viewers, with a slider between the two."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from overread.domain import case_pictures as pictures
from overread.domain import explanation_wording as words
from overread.domain.boxes import Framing
from overread.domain.case_pictures import CasePictures
from overread.domain.explanation import ExplainedCase, Explanation
from overread.domain.wording import outcome, reference_text
from overread.operations.explaining.viewing import ScoreMorph, score_morph
from overread_desktop.backend import Backend
from overread_desktop.widgets.basics import STRETCH, button, chooser, label, plain_tip, refill, row
from overread_desktop.widgets.box_viewer import BoxViewer
from overread_desktop.widgets.viewer import View

_NOTCHES = 100
_KEYS = {"region": "Orange is brighter, and blue darker", "anatomy": "As the segmenter found it"}


class Panes(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend, view = backend, View(self)
        self._shown: tuple[Explanation, ExplainedCase, CasePictures] | None = None
        self._candidate = 0
        self.original, self.edited = BoxViewer(view, "Original"), BoxViewer(view, "Counterfactual")
        self.third, self.maps = BoxViewer(view, "Map"), chooser("Map", letters=10)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_NOTCHES)
        self.slider.setAccessibleName("From the original to the counterfactual")
        self.before, self.live = label(wrap=False), label(role="strong", wrap=False)
        self._first, self._second = (label(role="muted", wrap=False) for _ in range(2))
        self.key = label(role="small", wrap=False)
        self.maps.setToolTip(plain_tip(pictures.DIFFERENCE_KEY))
        tools = row(button("Invert", view.invert, "tool"), button("Reset", view.reset, "tool"))
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        columns = (
            (row(self._first), self.original, row(self.before)),
            (row(self._second), self.edited, row((self.slider, 1), self.live)),
            (row(self.maps, STRETCH, tools), self.third, row(self.key)),
        )
        for at, (head, viewer, foot) in enumerate(columns):
            grid.addLayout(head, 0, at)
            grid.addWidget(viewer, 1, at)
            grid.addLayout(foot, 2, at)
            grid.setColumnStretch(at, 1)
        for caption in (self._first, self._second, self.before):
            caption.setMinimumWidth(1)
        self.live.setMinimumWidth(170)
        grid.setRowStretch(1, 1)
        self.setLayout(grid)
        self.slider.valueChanged.connect(self._morph)
        self.maps.currentIndexChanged.connect(self._show_map)

    def clear(self, message: str) -> None:
        self._shown = None
        self._backend.forget(self)
        for viewer in (self.original, self.edited, self.third):
            viewer.show_message(message)
        for caption in (self.before, self.live, self._first, self._second):
            caption.clear()

    def show_case(self, run: Explanation, case: ExplainedCase, stored: CasePictures) -> None:
        self._shown = run, case, stored
        self.original.show_picture(pictures.plain(stored.original))
        self._first.setText(f"Original, {reference_text(case.has_finding, run.label)}")
        self.before.setText(outcome(run.label, case.score, case.direction == "remove"))
        offered = (("Difference", "region"), ("Grad-CAM", "grad_cam"), ("Occlusion", "occlusion"))
        offered_maps = (*offered, ("Anatomy", "anatomy"))
        refill(self.maps, (at for at in offered_maps if getattr(stored, at[1]) is not None))

    def show_candidate(self, position: int) -> None:
        if self._shown is None:
            return
        edit = self._shown[1].candidates[position]
        self._candidate = position
        self.edited.mark = "SYNTHETIC" if edit.credible else "SYNTHETIC, NOT CREDIBLE"
        self._second.setText(
            f"{'Counterfactual' if edit.credible else 'Rejected'}: {words.edit_title(edit)}"
        )
        self.slider.setValue(_NOTCHES)
        self._morph()

    def _morph(self) -> None:
        if self._shown is None:
            return
        (run, case, stored), share = self._shown, self.slider.value() / _NOTCHES
        image = pictures.morphed(stored.original, stored.candidates[self._candidate], share)
        self.edited.show_picture(pictures.plain(image))
        self._show_map()

        def show(answer: tuple[float, bool]) -> None:
            self.live.setText(outcome(run.label, *answer))

        self._backend.forget(self)
        edit, was_flagged = case.candidates[self._candidate], case.direction == "remove"
        if share in (0, 1):
            show((edit.score, was_flagged != edit.flips) if share else (case.score, was_flagged))
        else:
            self.live.setText("Scoring…")
            request = ScoreMorph(run=run, case=case, candidate=self._candidate, share=share)
            self._backend.fetch(self, score_morph, request, show, self.live.setText, "pictures")

    def _show_map(self) -> None:
        if self._shown is None or self.edited.picture is None:
            return
        (run, case, stored), kind = self._shown, self.maps.currentData()
        layer, share = getattr(stored, kind), self.slider.value() / _NOTCHES
        if kind == "region":
            edited = pictures.morphed(stored.original, stored.candidates[self._candidate], share)
            picture = pictures.outlined(pictures.difference_map(stored.original, edited), layer)
        elif kind == "anatomy":
            picture = pictures.outlined(pictures.plain(stored.original), layer)
        else:
            picture = pictures.evidence_map(stored.original, layer)
        framing = Framing(case.rows, case.columns, run.card.input)
        own = [each for each in case.findings if (each.label, each.map) == (run.label, kind)]
        self.third.show_boxes(
            [(framing.to_input(at.box), at.where) for each in own for at in each.places]
        )
        self.third.mark = "SYNTHETIC" if kind == "region" else ""
        self.key.setText(_KEYS.get(kind, "Orange speaks for it, and blue against"))
        self.third.show_picture(picture)
