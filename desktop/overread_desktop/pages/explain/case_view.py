"""One explained case: its verdict, images, candidates, findings and similar cases."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from overread.domain import explanation_tables as tables
from overread.domain import explanation_wording as words
from overread.domain.case_pictures import CasePictures, plain
from overread.domain.explanation import Edit, ExplainedCase, Explanation
from overread.domain.wording import reference_text
from overread.operations.explaining.viewing import OpenCase, open_case
from overread_desktop.backend import Backend
from overread_desktop.pages.explain.panes import Panes
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    Part,
    column,
    holder,
    label,
    plain_tip,
    row,
    scrolling,
    set_content,
)
from overread_desktop.widgets.section_card import section_card
from overread_desktop.widgets.table import Table
from overread_desktop.widgets.viewer import View, Viewer

_TABS_HEIGHT, _THUMBNAIL_SIDE, _KEY_WIDTH = 212, 120, 230


class CaseView(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.verdict, self.panes = Banner(), Panes(backend)
        self.candidates = Table("Candidates")
        self.candidates.verticalHeader().setDefaultSectionSize(26)
        key = label(tables.CANDIDATE_KEY, "small")
        key.setFixedWidth(_KEY_WIDTH)
        self._findings, self._similar = scrolling(), scrolling()
        self.tabs = QTabWidget()
        self.tabs.setFixedHeight(_TABS_HEIGHT)
        self.tabs.addTab(holder(row((self.candidates, 1), key, gap=12)), "Candidates")
        self.tabs.addTab(self._findings, "Findings")
        self.tabs.addTab(self._similar, "Similar cases")
        self.setLayout(column(self.verdict, (self.panes, 1), self.tabs, gap=6))
        self.candidates.chosen.connect(self._show_candidate)

    def show_case(self, run: Explanation, case: ExplainedCase) -> None:
        # One patient's images must never stand under another's verdict.
        self.panes.clear("Opening…")
        set_content(self._similar, QWidget())
        self.verdict.say(
            words.case_verdict(case), words.case_headline(case), words.case_detail(case)
        )

        def cell(position: int, edit: Edit) -> str:
            return str(tables.candidate_row(case, edit)[position])

        titles = enumerate(tables.CANDIDATE_HEADER)
        self.candidates.fill([(title, partial(cell, at)) for at, title in titles], case.candidates)
        self.candidates.selectRow(case.best)
        notes = (label(note, "small") for note in case.notes)
        findings = section_card(tables.findings_section(case.findings))
        set_content(self._findings, holder(column(findings, *notes, STRETCH)))
        show = partial(self._show_pictures, run, case)
        self._backend.fetch(self, open_case, OpenCase(case=case), show, self.panes.clear)

    def _show_pictures(self, run: Explanation, case: ExplainedCase, stored: CasePictures) -> None:
        self.panes.show_case(run, case, stored)
        self._show_candidate()
        content, cells = QWidget(), list[Part]()
        for each, pixels in zip(case.similar, stored.similar, strict=True):
            viewer = Viewer(View(content), each.file)
            viewer.setFixedSize(_THUMBNAIL_SIDE, _THUMBNAIL_SIDE)
            viewer.setToolTip(plain_tip(each.file))
            viewer.show_picture(plain(pixels))
            facts = f"Score {words.score_text(each.score)}\nLikeness {each.similarity:.2f}"
            about = label(reference_text(each.has_finding, run.label), "strong")
            cells += [viewer, (column(about, label(facts, "small"), STRETCH, gap=2), 1)]
        by = "the model's own features" if case.similar_by == "features" else "their coarse look"
        caption = f"Other patients of the training images, by {by}."
        caption = caption if cells else "None of the training images has a label."
        content.setLayout(column(row(*cells), label(caption, "small"), STRETCH, margin=6))
        set_content(self._similar, content)

    def _show_candidate(self) -> None:
        if (position := self.candidates.currentIndex().row()) >= 0:
            self.panes.show_candidate(position)
