from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan
from overread.operations.audit_time import audit_time
from overread.operations.auditing import audit
from overread.operations.building import build_request
from overread.operations.listing import Contents
from overread.operations.planning import plan
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.plan_editor import PlanEditor
from overread_desktop.pages.audit.subject_form import SubjectForm
from overread_desktop.widgets.basics import card, empty_page, row

_SETTLE_MILLISECONDS = 400


class PlanStep(QWidget):
    """From a description of the place of use to a finished audit."""

    audited = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._busy = False
        self.form, self.editor = SubjectForm(), PlanEditor()
        self._area = QStackedWidget()
        self._area.addWidget(
            empty_page(
                "Start with where it will be used",
                "Choose a tool and studies, and describe the setting in your own words: the "
                "patients, the equipment, and which error is worse. Overread proposes what to "
                "test and why, and you can change any of it.",
            )
        )
        self._area.addWidget(self.editor)
        self.setLayout(row(self.form, (card(self._area), 1), gap=12))
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)

        self._settle.timeout.connect(self._estimate)
        self.form.plan_wanted.connect(self._propose)
        self.form.subject_changed.connect(self._drop_plan)
        self.form.selection_changed.connect(self._outdate_estimate)
        self.editor.changed.connect(self._outdate_estimate)
        self.editor.run_wanted.connect(self._run)

    def show_contents(self, contents: Contents) -> None:
        self.form.show_contents(contents)
        self._set_busy(self._busy)

    def showEvent(self, event: QShowEvent) -> None:
        if not (self._busy or self.editor.time.text()):
            self._outdate_estimate()

    def _propose(self) -> None:
        try:
            how = {"single_agent": not self.form.debate.isChecked()} | self.form.other_site()
            request = build_request(plan, self.form.arguments() | how)
        except InputError as error:
            self._backend.failed.emit(str(error))
            return
        self._set_busy(True)
        self._backend.start("Planning", plan, request, self._show_plan, on_end=self._set_busy)

    def _drop_plan(self) -> None:
        self._area.setCurrentIndex(0)
        self._stop_estimating()
        self._set_busy(self._busy)

    def _show_plan(self, proposed: AuditPlan) -> None:
        if dataset := self.form.dataset:
            self._area.setCurrentWidget(self.editor)
            self.editor.show_plan(proposed, self.form.modality, dataset)

    def _arguments(self) -> dict[str, Any]:
        """Without the other site: its shifts are in the plan, unless the user took them out."""
        return self.form.arguments() | self.editor.arguments()

    def _outdate_estimate(self) -> None:
        self._stop_estimating()
        if self._area.currentWidget() is self.editor:
            self.editor.time.setText("Estimating the time…")
            self._settle.start()

    def _stop_estimating(self) -> None:
        self._settle.stop()
        self._backend.forget(self)
        self.editor.time.clear()

    def _estimate(self) -> None:
        def explain(fault: str) -> None:
            show(f"No time estimate. {fault}")

        show = self.editor.time.setText
        try:
            request = build_request(audit_time, self._arguments())
        except InputError as error:
            explain(str(error))
            return
        # It times the model, so it waits for any job that would compete with it.
        self._backend.fetch(self, audit_time, request, lambda at: show(at.text), explain, "jobs")

    def _run(self) -> None:
        arguments = self._arguments()
        # The report quotes the description, and so do the plan's reasons.
        if arguments["context"] != arguments["plan"].context:
            self.editor.problem.complain("The description has changed. Propose a plan again.")
            return
        self._stop_estimating()
        self._set_busy(True)
        self._backend.start(
            "Auditing",
            audit,
            build_request(audit, arguments),
            lambda result: self.audited.emit(result.run),
            on_end=self._end_run,
        )

    def _end_run(self) -> None:
        self._set_busy(False)
        # Even a cancelled audit keeps its scores, so less is left to do.
        if self.isVisible():
            self._outdate_estimate()

    def _set_busy(self, busy: bool = False) -> None:
        self._busy = busy
        self.form.setEnabled(not busy)
        self.form.propose.setEnabled(self.form.complete)
        self.editor.setEnabled(not busy)
