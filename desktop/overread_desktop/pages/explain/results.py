"""A finished explanation: case by case, and as a whole."""

from PySide6.QtWidgets import QWidget

from overread.domain import explanation_tables as tables
from overread.domain import explanation_wording as words
from overread.domain.case_pictures import mean_map
from overread.domain.conversation import Focus
from overread.domain.explanation import ExplainedCase, Pin
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.wording import count
from overread.operations.explaining.pinning import PinCase, Pinned, pin_case
from overread.operations.explaining.viewing import OpenedExplanation
from overread_desktop.backend import Backend
from overread_desktop.pages.explain import dialogs
from overread_desktop.pages.explain.case_view import CaseView
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    Part,
    button,
    card,
    chooser,
    column,
    holder,
    label,
    plain_tip,
    refill,
    row,
)
from overread_desktop.widgets.box_viewer import BoxViewer
from overread_desktop.widgets.section_card import section_card
from overread_desktop.widgets.viewer import View
from overread_desktop.widgets.wrapping import Wrapping

_SIDE_BY_SIDE = 1050
_MEAN_SIDE = 300


class CasesStep(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._opened: OpenedExplanation | None = None
        self._pins: list[Pin] = []
        self.cases, self.view = chooser("Case", letters=30), CaseView(backend)
        self.notice = Banner(dismissable=True)
        self._back = button("‹", lambda: self._step(-1), "tool", "The case before")
        self._on = button("›", lambda: self._step(1), "tool", "The next case")
        self.pin = button("Add to report", self._toggle_pin, "primary", words.CAUTION)
        self.sign = button("Signed report…", self._sign)
        save = button("Save images…", self._save)
        head = row(self._back, (self.cases, 1), self._on, STRETCH, save, self.sign, self.pin)
        self.setLayout(column(head, self.notice, (self.view, 1), gap=6))
        self.cases.currentIndexChanged.connect(self._show_case)
        for viewer in (self.view.panes.original, self.view.panes.edited, self.view.panes.third):
            viewer.stepped.connect(self._step)

    def show_run(self, opened: OpenedExplanation) -> None:
        self._opened, self._pins = opened, opened.pins
        self.notice.hide()
        refill(self.cases, ())
        refill(self.cases, ((_title(case), at) for at, case in enumerate(opened.run.cases)))
        self._show_case()

    def in_view(self) -> Focus:
        run = self._run.run
        return Focus(model=run.model, data=run.data, case=self._own_pin.file, run=run.run)

    @property
    def _run(self) -> OpenedExplanation:
        assert self._opened
        return self._opened

    @property
    def _own_pin(self) -> Pin:
        run = self._run.run
        return Pin(run=run.run, file=run.cases[self.cases.currentIndex()].file)

    def _step(self, by: int) -> None:
        wanted = self.cases.currentIndex() + by
        self.cases.setCurrentIndex(min(max(wanted, 0), self.cases.count() - 1))

    def _show_case(self) -> None:
        run, position = self._run.run, self.cases.currentIndex()
        self.view.show_case(run, run.cases[position])
        self._back.setEnabled(position > 0)
        self._on.setEnabled(position < len(run.cases) - 1)
        self._match_pins()

    def _match_pins(self) -> None:
        self.pin.setText("Take out of report" if self._own_pin in self._pins else "Add to report")
        self.sign.setText(f"Signed report{f' ({len(self._pins)})' * bool(self._pins)}…")
        holds = f"The {count(len(self._pins), 'case')} added for this model"
        self.sign.setToolTip(plain_tip(holds if self._pins else "This run, with its first cases"))

    def _toggle_pin(self) -> None:
        def done(pinned: Pinned) -> None:
            if pinned.model == self._run.run.model:
                self._pins = list(pinned.pins)
                self._match_pins()

        pin = self._own_pin
        request = PinCase(run=pin.run, case=pin.file, undo=pin in self._pins)
        self._backend.fetch(pin, pin_case, request, done, self.notice.complain)

    def _sign(self) -> None:
        dialogs.sign(self, self._backend, self.notice, self._run.run, pinned=bool(self._pins))

    def _save(self) -> None:
        dialogs.SaveImagesDialog(self, self._backend, self.notice, self._run.run.run).open()


def whole_run(opened: OpenedExplanation) -> QWidget:
    run, parts = opened.run, list[Part]()
    if opened.mean and run.mean_edit:
        mean = QWidget()
        viewer = BoxViewer(View(mean), "The mean edit")
        viewer.setFixedSize(_MEAN_SIDE, _MEAN_SIDE)
        viewer.mark = "SYNTHETIC"
        viewer.show_picture(mean_map(opened.mean))
        about = column(
            label("The mean edit", "heading"),
            label(words.shortcut_text(run)),
            label(words.mean_key(run.mean_edit), "small"),
            STRETCH,
        )
        mean.setLayout(row(viewer, (about, 1), gap=14))
        parts.append((card(mean), 1))
    parts.append((section_card(tables.summary_section(run)), 1))
    left_out = (f"Left out {each.file}: {each.reason}." for each in run.unreadable)
    notes = card(*(label(note) for note in (*run.notes, *left_out, words.CAUTION)))
    method = section_card(tables.method_section(run))
    heading = label(words.headline(run), "heading")
    return holder(
        column(heading, Wrapping(_SIDE_BY_SIDE, *parts, gap=10), method, notes, STRETCH, gap=10)
    )


def _title(case: ExplainedCase) -> str:
    part = "" if case.slice is None else f", slice {case.slice + 1}"
    return f"{VERDICT_SIGNS[words.case_verdict(case)]} {case.file}{part}"
