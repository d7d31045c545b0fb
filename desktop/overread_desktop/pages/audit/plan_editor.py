"""The proposed plan, in which anything can be ticked off, changed or added."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QTabWidget, QWidget

from overread.domain import catalogue, wording
from overread.domain.cases import Dataset
from overread.domain.debate_table import debate_section
from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan
from overread_desktop.pages.audit.add_menus import fill_menu, fill_shift_menu
from overread_desktop.pages.audit.choice_table import ChoiceTable
from overread_desktop.pages.audit.further_checks import FurtherChecks
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    choose,
    chooser,
    column,
    holder,
    label,
    plain_tip,
    row,
    scrolling,
    set_content,
)
from overread_desktop.widgets.section_card import section_card

_WORSE_ERRORS = {
    "Rank missed cases higher": "miss",
    "Rank false flags higher": "false_flag",
    "Rank both errors alike": "equal",
}
_CHECKS = "Further checks"
_EDITED = "The user then edited the plan."
_EXHAUSTIVE_TIP = (
    "Otherwise each level is scored on a growing random sample, until its verdict is settled. "
    "Scoring every study gives narrower intervals, and finds every case that flips."
)


class PlanEditor(QWidget):
    run_wanted = Signal()
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._proposed = AuditPlan()
        self.note = label(role="muted")
        shifts = {**catalogue.shifts(), **catalogue.scenarios()}
        self.shifts = ChoiceTable("Shift", "Levels (click to change)", shifts)
        self.metrics = ChoiceTable("Metric", "Setting", catalogue.metrics())
        fill_menu(self.metrics.menu, catalogue.metrics().values(), self.metrics.add)
        self.checks = FurtherChecks()
        self.tabs = QTabWidget()
        for table, title in ((self.shifts, "Shifts to test"), (self.metrics, "Metrics to measure")):
            self.tabs.addTab(holder(column(table, row(table.add_button, STRETCH))), title)
        self.tabs.addTab(self.checks, _CHECKS)
        self.debate = scrolling()
        self.tabs.addTab(self.debate, "The debate")
        self.checks.changed.connect(self._recall_floors)
        self.tolerance = QDoubleSpinBox(decimals=1, minimum=0.5, maximum=50, suffix=" points")
        self.tolerance.setAccessibleName("Fall that counts as breaking")
        self.worse_error = chooser("The worse error", _WORSE_ERRORS.items(), letters=20)
        self.exhaustive = QCheckBox("Score every study (slower)")
        self.exhaustive.setToolTip(plain_tip(_EXHAUSTIVE_TIP))
        self.time = label(role="muted")
        self.time.setAccessibleName("Time estimate")
        self.problem = Banner(role="")
        self.run = button("Run the audit", self._submit, "primary")
        rule = label("Breaks at a fall of more than", wrap=False)
        self.setLayout(
            column(
                self.note,
                (self.tabs, 1),
                self.problem,
                row(rule, self.tolerance, self.worse_error, STRETCH),
                row((self.time, 1), self.exhaustive, self.run),
            )
        )
        for change in (
            self.shifts.edited,
            self.checks.changed,
            self.tolerance.valueChanged,
            self.exhaustive.toggled,
        ):
            change.connect(self.changed)

    def show_plan(self, plan: AuditPlan, modality: str, dataset: Dataset) -> None:
        self._proposed = plan
        self.note.setText(wording.planner_text(plan))
        set_content(self.debate, holder(column(section_card(debate_section(plan)))))
        self.tabs.setTabVisible(self.tabs.indexOf(self.debate), bool(plan.debate))
        self.shifts.fill(plan.shifts)
        self.metrics.fill(plan.metrics)
        fill_shift_menu(self.shifts.menu, modality, dataset.colour, self.shifts.add)
        self.checks.offer(dataset.columns)
        self.checks.required.setEnabled(any(at.name == "sensitivity" for at in plan.metrics))
        self.checks.probes.setChecked(plan.probes)
        self.tolerance.setValue(plan.tolerance * 100)
        choose(self.worse_error, plan.worse_error)
        self.problem.hide()
        self.tabs.setCurrentIndex(0)
        self._recall_floors()
        self.changed.emit()

    def arguments(self) -> dict[str, Any]:
        """Raises InputError for numbers that cannot be used."""
        edits = {
            "shifts": tuple(self.shifts.ticked()),
            "metrics": tuple(self.metrics.ticked()),
            "worse_error": self.worse_error.currentData(),
            "tolerance": round(self.tolerance.value() / 100, 4),
            "floors": self.checks.floors,
            "probes": self.checks.probes.isChecked(),
        }
        plan = self._proposed.model_copy(update=edits)
        if plan != self._proposed:
            plan = plan.model_copy(
                update={"planner_note": f"{plan.planner_note} {_EDITED}".strip()}
            )
        choices = {"plan": plan, "exhaustive": self.exhaustive.isChecked()}
        return choices | ({"subgroup": self.checks.ticked} if self.checks.ticked else {})

    def _recall_floors(self) -> None:
        """They outlast a plan, and decide verdicts from a tab that may not be open."""
        bars = ", ".join(f"{at.measure} {at.bar * 100:g}%" for at in self.checks.floors)
        title = f"{_CHECKS} (requires {bars})" if bars else _CHECKS
        self.tabs.setTabText(self.tabs.indexOf(self.checks), title)

    def _submit(self) -> None:
        # Taking the focus commits a cell that is still being typed in.
        self.run.setFocus()
        try:
            self.arguments()
        except InputError as error:
            self.problem.complain(str(error))
            return
        self.problem.hide()
        self.run_wanted.emit()
