"""Choosing an image or a sample to explain, and asking about an image."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from overread.domain.cases import Case
from overread.domain.conversation import Focus
from overread.domain.wording import label_text
from overread.operations.explaining.questions import Answered, AskAbout, ask_about
from overread.operations.explaining.vision import VisionStatus
from overread.operations.viewing import ListCases, list_cases
from overread_desktop.backend import Backend
from overread_desktop.pages.explain.options import BOX, SNAP, Options
from overread_desktop.pages.studies.case_viewer import CaseViewer
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    chooser,
    column,
    label,
    plain_tip,
    row,
)
from overread_desktop.widgets.table import Table
from overread_desktop.widgets.wrapping import Wrapping

_ASKING_IN_ONE_LINE = 560
_USUAL_SAMPLE = 20
_FIRST_TIME = (
    "The first explanation on a data set takes some minutes, while a prior is fitted to its "
    "training images. After that, each image takes seconds."
)


class StartStep(QWidget):
    run_wanted = Signal(dict)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._cases: list[Case] = []
        self.options, self.problem = Options(), Banner(role="")
        self.search = QLineEdit(placeholderText="Find a patient, accession or file")
        self.table, self.case_viewer = Table("Images"), CaseViewer(backend)
        self.question = QLineEdit(placeholderText="Ask, such as: where is the effusion?")
        self.answer, self.draft = label(), label(role="muted")
        self._can_draft = False
        self.search.setAccessibleName("Find an image")
        self.question.setAccessibleName("Ask about the image")
        self.sample = QSpinBox(minimum=2, maximum=100_000)
        self.sample.setValue(_USUAL_SAMPLE)
        self.sample.setAccessibleName("Images in the sample")
        calls = (("flagged images", "remove"), ("unflagged images", "add"))
        self.direction = chooser("Which images", calls, letters=14)
        self._ask = button("What is flagged?", self._ask_about)
        self._draft = button("Draft", self._ask_for_draft)
        self._one = button("Explain this image", self._explain_one, "primary")
        self._many = button("Explain a sample", self._explain_many)
        sampling = row(self.sample, (self.direction, 1))
        left = card(self.options, STRETCH, label(_FIRST_TIME, "small"), sampling, self._many)
        left.setFixedWidth(330)
        actions = row(self._ask, self._draft, STRETCH, self._one)
        asking = Wrapping(_ASKING_IN_ONE_LINE, (self.question, 1), actions)
        viewing = card((self.case_viewer, 1), self.answer, self.draft, asking, margin=10)
        body = row(left, (card(self.search, self.table, margin=10), 4), (viewing, 7), gap=10)
        self.setLayout(column((body, 1), self.problem))

        self.options.subject_changed.connect(self._load_cases)
        self.options.region.currentIndexChanged.connect(self._match_region)
        self.search.textChanged.connect(self._filter)
        self.table.chosen.connect(self._open_case)
        self.case_viewer.stepped.connect(self.table.step)
        self.case_viewer.slider.valueChanged.connect(self._forget_answer)
        self.case_viewer.slider.valueChanged.connect(self._match_region)
        self._open_case(None)
        self.question.returnPressed.connect(self._ask.click)
        self.question.textChanged.connect(
            lambda text: self._ask.setText("Ask" if text else "What is flagged?")
        )

    def in_view(self) -> Focus:
        case = self.table.current()
        model, data = self.options.model.currentData(), self.options.data.currentData()
        return Focus(model=model, data=data, case=case.file if case else None)

    def show_vision(self, status: VisionStatus) -> None:
        self._can_draft = status.unavailable is None
        self._draft.setEnabled(self._can_draft and self._ask.isEnabled())
        self._draft.setToolTip(plain_tip(next(status.lines())))

    @property
    def _slice(self) -> int:
        return self.case_viewer.slider.value() + 1

    def _load_cases(self) -> None:
        self._show_cases([])
        if data := self.options.data.currentData():
            self._backend.fetch(self.table, list_cases, ListCases(data=data), self._show_cases)

    def _show_cases(self, cases: list[Case]) -> None:
        self._cases = cases
        self._filter()

    def _filter(self) -> None:
        wanted, split = self.search.text().strip().casefold(), self.options.split.currentData()
        found = [
            case
            for case in self._cases
            if split in (None, case.split)
            and wanted in f"{case.file} {case.patient} {case.image.accession}".casefold()
        ]
        self.table.fill([("Image", lambda case: case.image.accession or case.file)], found)

    def _open_case(self, case: Case | None) -> None:
        known = self._backend.contents.datasets if self._backend.contents else ()
        folders = (at.folder for at in known if at.name == self.options.data.currentData())
        self.case_viewer.show_case(next(folders, Path()), case)
        self._forget_answer()
        self._match_region()
        for control in (self._ask, self._one):
            control.setEnabled(case is not None and self.options.can_explain)
        self._draft.setEnabled(self._can_draft and self._ask.isEnabled())
        self._many.setEnabled(bool(self._cases) and self.options.can_explain)

    def _forget_answer(self) -> None:
        self._backend.forget(self.answer)
        self.answer.clear()
        self.draft.hide()
        self._awaited: AskAbout | None = None
        self.case_viewer.viewer.show_boxes(())

    def _match_region(self) -> None:
        self.case_viewer.viewer.set_drawing(self.options.region.currentData() in (BOX, SNAP))

    def _question(self, *, no_draft: bool) -> AskAbout:
        return AskAbout(
            **self.options.subject(),
            case=self.table.current().file,
            slice=self._slice,
            text=self.question.text()[:1000],
            no_draft=no_draft,
        )

    def _ask_for_draft(self) -> None:
        def show(answered: Answered) -> None:
            # By now another image may be on show.
            if request is self._awaited:
                self._show(answered)
                self.draft.setText(str(answered.draft or answered.why_no_draft))
                self.draft.show()

        self._forget_answer()
        request = self._awaited = self._question(no_draft=False)
        self._backend.start("Drafting an answer", ask_about, request, show)

    def _ask_about(self) -> None:
        request = self._question(no_draft=True)
        self._forget_answer()
        self.answer.setText("Looking…")
        self._backend.fetch(
            self.answer, ask_about, request, self._show, self.answer.setText, "pictures"
        )

    def _show(self, answered: Answered) -> None:
        self.answer.setText(" ".join((answered.answer, *answered.notes)))
        boxes = [
            (at.box, label_text(each.label)) for each in answered.findings for at in each.places
        ]
        self.case_viewer.viewer.show_boxes(boxes)

    def _explain_one(self) -> None:
        own: dict[str, Any] = {"case": self.table.current().file}
        if (region := self.options.region.currentData()) in (BOX, SNAP):
            if (box := self.case_viewer.viewer.drawn) is None:
                self.problem.complain("Drag over the image to draw the box.")
                return
            own |= {"box": str(box), "snap": region == SNAP, "slice": self._slice}
        self._start(own)

    def _explain_many(self) -> None:
        if self.options.region.currentData() in (BOX, SNAP):
            self.problem.complain("A box is for one image. Choose another region for a sample.")
        else:
            self._start({"limit": self.sample.value(), "direction": self.direction.currentData()})

    def _start(self, own: dict[str, Any]) -> None:
        self.problem.hide()
        self.run_wanted.emit(self.options.arguments() | own)
