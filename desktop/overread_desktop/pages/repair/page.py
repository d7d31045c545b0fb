from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar

from overread.domain.candidates import Candidate, RepairSummary
from overread.domain.conversation import Focus
from overread.domain.gate_wording import SHOWN_AS, tone_of
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.repair import Repair
from overread.domain.trained import TrainedModel
from overread.domain.wording import local_time
from overread.operations.candidates.requests import ShowCandidate
from overread.operations.candidates.showing import show_candidate
from overread.operations.listing import Contents
from overread_desktop.backend import Backend
from overread_desktop.pages.page import Page
from overread_desktop.pages.repair.progress import ProgressStep
from overread_desktop.pages.repair.results import Results
from overread_desktop.pages.repair.start import StartStep
from overread_desktop.pages.repair.train import TrainStep
from overread_desktop.widgets.basics import STRETCH, choose, chooser, refill

START, PROGRESS, RESULTS, TRAIN = range(4)


class RepairPage(Page):
    ended_unseen = Signal(str, str)
    """A verdict and its words, when a job ends while another page is in view."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Repair")
        self._repairs: dict[str, RepairSummary] = {}
        self._loaded: RepairSummary | None = None
        self.start, self.progress = StartStep(), ProgressStep(backend)
        self.results, self.train = Results(backend), TrainStep(backend)
        self.steps, self._body = QTabBar(), QStackedWidget()
        self.steps.setObjectName("steps")
        self.steps.setUsesScrollButtons(False)
        for title, step in (
            ("Start", self.start),
            ("Progress", self.progress),
            ("Results", self.results),
            ("Train a model", self.train),
        ):
            self.steps.addTab(title)
            self._body.addWidget(step)
        self.runs = chooser("Repair", letters=20)
        self.arrange((self.steps, STRETCH, (self.runs, 8)), self._body)

        self.steps.currentChanged.connect(self._match_step)
        self.runs.currentIndexChanged.connect(self._load_run)
        self.start.run_wanted.connect(partial(self._run, "repair", self.start))
        self.train.run_wanted.connect(partial(self._run, "train", self.train))
        self.start.train_wanted.connect(lambda: self.steps.setCurrentIndex(TRAIN))
        self.progress.changed.connect(self._match_progress)
        self.progress.finished.connect(self._show_finished)
        self._match_step()

    def show_contents(self, contents: Contents) -> None:
        self.start.show_contents(contents)
        self.train.show_contents(contents)
        self._repairs = {at.run: at for at in contents.repairs}
        refill(self.runs, ((_run_title(at), at.run) for at in contents.repairs))
        self.steps.setTabEnabled(RESULTS, bool(contents.repairs))
        self._load_run()

    def showEvent(self, event: QShowEvent) -> None:
        self.progress.look()

    def start_from_audit(self, tool: str, run: str) -> None:
        self.start.problem.hide()
        if not self.start.subject.fill_from_audit(tool, run):
            self.start.problem.complain(
                "That audit is of a candidate, or of a version that is no longer current, so it "
                "cannot guide a repair. Choose the tool and another audit above."
            )
        self.steps.setCurrentIndex(START)

    def start_from_decline(self, tool: str, run: str) -> None:
        self.start.problem.hide()
        self.start.subject.fill_from_decline(tool, run)
        self.steps.setCurrentIndex(START)

    def in_view(self) -> Focus:
        if self.results.isVisible() and (at := self._loaded):
            return Focus(model=at.tool, tool=at.tool, candidate=at.candidate, run=at.run)
        return Focus()

    def open_run(self, run: str) -> None:
        choose(self.runs, run)
        self.steps.setCurrentIndex(RESULTS)

    def _run(self, operation: str, step: StartStep | TrainStep, arguments: dict[str, Any]) -> None:
        def refused(message: str) -> None:
            step.problem.complain(message)
            self.steps.setCurrentIndex(self._body.indexOf(step))
            if not self.isVisible():
                self.backend.failed.emit(message)

        step.problem.hide()
        self.steps.setCurrentIndex(PROGRESS)
        self.progress.run(operation, arguments, refused)

    def _show_finished(self, answer: Repair | TrainedModel) -> None:
        if isinstance(answer, Repair):
            self.open_run(answer.run)
            news = tone_of(answer.gate), f"{answer.candidate}. {answer.gate.headline}"
        else:
            self.steps.setCurrentIndex(TRAIN)
            news = "holds", f"{answer.name} is trained"
        if not self.isVisible():
            self.ended_unseen.emit(news[0], f"{news[1]}. The figures are under Repair.")

    def _match_progress(self) -> None:
        is_busy, stopped = self.progress.is_busy, len(self.progress.stopped)
        state = " (running)" if is_busy else f" ({stopped} unfinished)" if stopped else ""
        self.steps.setTabText(PROGRESS, f"Progress{state}")
        self.start.set_busy(is_busy)
        self.train.set_busy(is_busy)

    def _match_step(self) -> None:
        step = self.steps.currentIndex()
        self._body.setCurrentIndex(step)
        self.runs.setVisible(step == RESULTS)
        self._load_run()

    def _load_run(self) -> None:
        """Nothing can be approved while another candidate's figures are still on screen."""
        wanted = self._repairs.get(self.runs.currentData())
        self.backend.forget(self.results)
        self.results.setEnabled(wanted == self._loaded)
        if wanted and wanted != self._loaded and self.steps.currentIndex() == RESULTS:
            request = ShowCandidate(name=wanted.run)
            self.backend.fetch(self.results, show_candidate, request, partial(self._show, wanted))

    def _show(self, summary: RepairSummary, candidate: Candidate) -> None:
        self._loaded = summary
        self.results.show_candidate(candidate)
        self._load_run()


def _run_title(repair: RepairSummary) -> str:
    sign, standing = VERDICT_SIGNS[SHOWN_AS[repair.verdict]], repair.standing_title.lower()
    return f"{sign} {repair.candidate}: {standing}  ·  {local_time(repair.created_at)}"
