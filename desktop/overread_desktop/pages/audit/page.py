from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar

from overread.domain import wording
from overread.domain.conversation import Focus
from overread.domain.palette import VERDICT_SIGNS
from overread.operations.listing import AuditSummary, Contents
from overread.operations.viewing import AuditScores, OpenScores, open_scores
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.data_checks.tab import DataChecksTab
from overread_desktop.pages.audit.plan_step import PlanStep
from overread_desktop.pages.audit.results import Results
from overread_desktop.pages.audit.sites.tab import SitesTab
from overread_desktop.pages.audit.versus.tab import VersusTab
from overread_desktop.pages.page import Page
from overread_desktop.widgets.basics import STRETCH, button, choose, chooser, refill

PLAN, RESULTS = 0, 1


class AuditPage(Page):
    export_wanted = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Audit")
        self.plan, self.results = PlanStep(backend), Results(backend)
        self.form, self.editor = self.plan.form, self.plan.editor
        self.sites, self.versus = SitesTab(backend), VersusTab(backend)
        self.data_checks = DataChecksTab(backend)
        self.steps, self._body = QTabBar(), QStackedWidget()
        self.steps.setObjectName("steps")
        self.steps.setUsesScrollButtons(False)
        for title, step in (
            ("Plan", self.plan),
            ("Results", self.results),
            ("Two sites", self.sites),
            ("Two models", self.versus),
            ("Data checks", self.data_checks),
        ):
            self.steps.addTab(title)
            self._body.addWidget(step)
        self.runs = chooser("Audit", letters=20)
        self.export = button("Export signed PDF", self._export, "primary")
        self.arrange((self.steps, STRETCH, (self.runs, 30), self.export), self._body)

        self.steps.currentChanged.connect(self._match_step)
        self.runs.currentIndexChanged.connect(self._load_run)
        self.plan.audited.connect(self.open_run)
        self.sites.audit_wanted.connect(self._plan_for_sites)
        self._match_step()

    def show_contents(self, contents: Contents) -> None:
        for step in (self.plan, self.sites, self.versus, self.data_checks):
            step.show_contents(contents)
        refill(self.runs, ((_run_title(at, contents), at.run) for at in contents.audits))
        self.steps.setTabEnabled(RESULTS, bool(contents.audits))

    def in_view(self) -> Focus:
        if self.steps.currentIndex() == RESULTS and (audit := self.results.audit):
            return Focus(model=audit.model.name, data=audit.data.name, run=audit.run)
        if self.steps.currentIndex() == PLAN:
            return Focus(model=self.form.model.currentData(), data=self.form.data.currentData())
        return Focus()

    def start_for(self, model: str) -> None:
        choose(self.form.model, model)
        self.steps.setCurrentIndex(PLAN)

    def open_run(self, run: str) -> None:
        choose(self.runs, run)
        self.steps.setCurrentIndex(RESULTS)

    def open_comparison(self, run: str) -> None:
        self.steps.setCurrentIndex(self._body.indexOf(self.versus))
        self.versus.open_run(run)

    def _match_step(self) -> None:
        step = self.steps.currentIndex()
        self._body.setCurrentIndex(step)
        self.runs.setVisible(step == RESULTS)
        self.export.setVisible(step == RESULTS)
        self._load_run()

    def _load_run(self) -> None:
        run, shown = self.runs.currentData(), self.results.audit
        self.backend.forget(self.results)
        is_shown = shown is not None and shown.run == run
        self.results.setEnabled(is_shown)
        self.export.setEnabled(is_shown)
        if run and not is_shown and self.steps.currentIndex() == RESULTS:
            self.backend.fetch(self.results, open_scores, OpenScores(run=run), self._show_run)

    def _show_run(self, scores: AuditScores) -> None:
        self.results.show_audit(scores.audit, scores)
        self._load_run()

    def _plan_for_sites(self, data: str, target: str) -> None:
        choose(self.form.data, data)
        choose(self.form.target, target)
        if compared := self.sites.comparison:
            choose(self.form.model, compared.model)
            choose(self.form.split, compared.data.split or "")
        self.steps.setCurrentIndex(PLAN)

    def _export(self) -> None:
        self.export_wanted.emit(self.runs.currentData())


def _run_title(audit: AuditSummary, contents: Contents) -> str:
    time = wording.local_time(audit.created_at).split()[1]
    return f"{VERDICT_SIGNS[audit.verdict]} {audit.run}, {time}  ·  {contents.subject(audit)}"
