from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar

from overread.domain import wording
from overread.domain.errors import InputError
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.plan import AuditPlan
from overread.operations.auditing import audit
from overread.operations.listing import AuditSummary, Contents
from overread.operations.planning import plan
from overread.operations.session import build_request
from overread.operations.viewing import AuditScores, OpenScores, open_scores
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.plan_editor import PlanEditor
from overread_desktop.pages.audit.results import Results
from overread_desktop.pages.audit.subject_form import SubjectForm
from overread_desktop.pages.page import Page
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    choose,
    chooser,
    empty_page,
    holder,
    refill,
    row,
)

PLAN, RESULTS = 0, 1


class AuditPage(Page):
    export_wanted = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Audit")
        self._busy = False
        self.form, self.editor, self.results = SubjectForm(), PlanEditor(), Results(backend)
        self.steps = QTabBar()
        self.steps.setObjectName("steps")
        self.steps.addTab("Plan")
        self.steps.addTab("Results")
        self.runs = chooser("Audit", letters=64)
        self.export = button("Export signed PDF", self._export, "primary")

        self._plan_area = QStackedWidget()
        self._plan_area.addWidget(
            empty_page(
                "Start with where it will be used",
                "Choose a tool and studies, and describe the setting in your own words: the "
                "patients, the equipment, and which error is worse. Overread proposes what to "
                "test and why, and you can change any of it.",
            )
        )
        self._plan_area.addWidget(self.editor)
        self._body = QStackedWidget()
        self._body.addWidget(holder(row(self.form, (card(self._plan_area), 1), gap=12)))
        self._body.addWidget(self.results)
        self.arrange((self.steps, STRETCH, self.runs, self.export), self._body)

        self.steps.currentChanged.connect(self._match_step)
        self.runs.currentIndexChanged.connect(self._load_run)
        self.form.plan_wanted.connect(self._propose)
        self.form.subject_changed.connect(self._drop_plan)
        self.editor.run_wanted.connect(self._run)
        self._match_step()

    def show_contents(self, contents: Contents) -> None:
        self.form.show_contents(contents)
        refill(self.runs, ((_run_title(audit), audit.run) for audit in contents.audits))
        self.steps.setTabEnabled(RESULTS, bool(contents.audits))
        self._set_busy(self._busy)

    def start_for(self, model: str) -> None:
        choose(self.form.model, model)
        self.steps.setCurrentIndex(PLAN)

    def open_run(self, run: str) -> None:
        choose(self.runs, run)
        self.steps.setCurrentIndex(RESULTS)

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

    def _drop_plan(self) -> None:
        self._plan_area.setCurrentIndex(0)
        self._set_busy(self._busy)

    def _propose(self) -> None:
        try:
            request = build_request(plan, self.form.arguments())
        except InputError as error:
            self.backend.failed.emit(str(error))
            return
        self._set_busy(True)
        self.backend.start("Planning", plan, request, self._show_plan, on_end=self._set_busy)

    def _show_plan(self, proposed: AuditPlan) -> None:
        self.editor.show_plan(proposed)
        self._plan_area.setCurrentIndex(1)

    def _run(self, edited: AuditPlan) -> None:
        arguments = self.form.arguments() | {"plan": edited}
        # The report quotes the description, and so do the plan's reasons.
        if arguments["context"] != edited.context:
            self.editor.problem.complain("The description has changed. Propose a plan again.")
            return
        self._set_busy(True)
        self.backend.start(
            "Auditing",
            audit,
            build_request(audit, arguments),
            lambda result: self.open_run(result.run),
            on_end=self._set_busy,
        )

    def _set_busy(self, busy: bool = False) -> None:
        self._busy = busy
        self.form.setEnabled(not busy)
        self.form.propose.setEnabled(self.form.complete)
        self.editor.setEnabled(not busy)

    def _export(self) -> None:
        self.export_wanted.emit(self.runs.currentData())


def _run_title(audit: AuditSummary) -> str:
    time = wording.local_time(audit.created_at).split()[1]
    return f"{VERDICT_SIGNS[audit.verdict]} {audit.run}, {time}  ·  {audit.model} on {audit.data}"
