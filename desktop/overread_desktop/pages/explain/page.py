from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar

from overread.domain.conversation import Focus
from overread.domain.errors import InputError
from overread.domain.explanation import Explanation
from overread.domain.wording import local_time
from overread.operations.building import build_request
from overread.operations.explaining.explaining import explain
from overread.operations.explaining.segmenters import list_segmenters
from overread.operations.explaining.viewing import (
    OpenedExplanation,
    OpenExplanation,
    open_explanation,
)
from overread.operations.explaining.vision import show_vision
from overread.operations.listing import Contents
from overread.operations.operation import Request
from overread_desktop.backend import Backend
from overread_desktop.pages.explain.results import CasesStep, whole_run
from overread_desktop.pages.explain.start import StartStep
from overread_desktop.pages.page import Page
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    choose,
    chooser,
    column,
    empty_page,
    holder,
    refill,
    scrolling,
    set_content,
)

START, CASES, WHOLE = range(3)


class ExplainPage(Page):
    tool_wanted = Signal()
    studies_wanted = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Explain")
        self._loaded: str | None = None
        self.start, self.cases, self.whole = StartStep(backend), CasesStep(backend), scrolling()
        self.steps, self._body = QTabBar(), QStackedWidget()
        self.steps.setObjectName("steps")
        self.steps.setUsesScrollButtons(False)
        for title, step in (("Start", self.start), ("Cases", self.cases), ("Summary", self.whole)):
            self.steps.addTab(title)
            self._body.addWidget(step)
        self.runs = chooser("Explanation", letters=20)
        empty = empty_page(
            "Nothing to explain yet",
            "An explanation needs a model's own file, and some studies. A tool that is known only "
            "by its results cannot be asked about an edited image.",
            button("Add a model", self.tool_wanted.emit, "primary"),
            button("Add studies", self.studies_wanted.emit),
        )
        self.arrange((self.steps, STRETCH, (self.runs, 8)), holder(column(self._body)), empty)
        self.steps.currentChanged.connect(self._match_step)
        self.runs.currentIndexChanged.connect(self._match_step)
        self.start.run_wanted.connect(self._run)
        backend.restored.connect(self._unload)
        self._match_step()

    def show_contents(self, contents: Contents) -> None:
        can_start = bool(contents.models and contents.datasets)
        self.set_empty(not (can_start or contents.explanations))
        self.steps.setVisible(can_start or bool(contents.explanations))
        titles = ((f"{at}  ·  {local_time(at.created_at)}", at.run) for at in contents.explanations)
        refill(self.runs, titles)
        for step in (CASES, WHOLE):
            self.steps.setTabEnabled(step, bool(contents.explanations))
        self.start.setEnabled(can_start)
        self._match_step()

    def showEvent(self, event: QShowEvent) -> None:
        self._match_step()

    def in_view(self) -> Focus:
        if self.steps.currentIndex() == START:
            return self.start.in_view()
        is_shown = self._loaded == self.runs.currentData()
        return self.cases.in_view() if is_shown and self._loaded else Focus()

    def open_run(self, run: str) -> None:
        choose(self.runs, run)
        self.steps.setCurrentIndex(CASES)

    def _unload(self) -> None:
        self._loaded = None

    def _run(self, arguments: dict[str, Any]) -> None:
        def done(made: Explanation) -> None:
            self.open_run(made.run)

        def refused(message: str) -> None:
            self.start.problem.complain(message)
            if not self.start.isVisible():
                self.backend.failed.emit(message)

        try:
            self.backend.start(
                "Explaining", explain, build_request(explain, arguments), done, refused
            )
        except InputError as error:
            refused(str(error))

    def _match_step(self) -> None:
        step, run = self.steps.currentIndex(), self.runs.currentData()
        self._body.setCurrentIndex(step)
        self.runs.setVisible(step != START)
        # One run's figures must never stand under another's name.
        self._body.setVisible(step == START or run == self._loaded)
        self.backend.forget(self)
        if not (self.isVisible() and (contents := self.backend.contents)):
            return
        if step == START:
            self.backend.fetch(
                self,
                list_segmenters,
                Request(),
                lambda found: self.start.options.show_contents(contents, found.segmenters),
            )
            self.backend.fetch(self.start, show_vision, Request(), self.start.show_vision)
        elif run and run != self._loaded:
            self.backend.fetch(self, open_explanation, OpenExplanation(run=run), self._show)

    def _show(self, opened: OpenedExplanation) -> None:
        self._loaded = opened.run.run
        self.cases.show_run(opened)
        self._body.show()
        set_content(self.whole, whole_run(opened))
