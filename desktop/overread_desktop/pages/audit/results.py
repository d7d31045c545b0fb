from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from overread.domain import wording
from overread.domain.audit import Finding
from overread.domain.audit_run import Audit
from overread.domain.plan import Condition
from overread.domain.sections import Section
from overread.domain.shortcut_tables import shortcut_sections
from overread.domain.subgroup_tables import subgroup_sections
from overread.operations.viewing import AuditScores
from overread_desktop.backend import Backend
from overread_desktop.pages.audit import readings
from overread_desktop.pages.audit.shift_detail import ShiftDetail
from overread_desktop.pages.audit.shift_views import FIGURES, HEAT_MAP, ShiftViews
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    button,
    card,
    choose,
    chooser,
    column,
    refill,
    scrolling,
    set_content,
)
from overread_desktop.widgets.deferred import Deferred

_ALWAYS_LISTED = 20


class Results(QWidget):
    repair_wanted = Signal(str, str)
    """For a model, from an audit."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.audit: Audit | None = None
        self._scores: AuditScores | None = None
        self._has_shifts = False
        self.verdict = Banner(role="heading")
        self._repair = button("Repair…", self._ask_for_repair)
        self.verdict.offer(self._repair)
        self.finding = chooser("Finding")
        self.shifts, self.detail = ShiftViews(backend), ShiftDetail(backend)
        self.heat_map = self.shifts.heat_map
        self.subgroups, self.shortcuts = scrolling(), scrolling()
        self.findings, self.advice, self.notes = scrolling(), scrolling(), scrolling()

        self.tabs = QTabWidget()
        self._titles: dict[QWidget, str] = {
            self.findings: "Findings",
            self.shifts: "Shifts",
            self.subgroups: "Subgroups",
            self.shortcuts: "Shortcuts",
            self.advice: "What to do",
            self.notes: "Notes",
        }
        for tab, title in self._titles.items():
            self.tabs.addTab(tab, title)
        split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        split.addWidget(card(self.finding, self.tabs, margin=10, gap=4))
        split.addWidget(self.detail)
        split.setSizes([660, 490])
        self.setLayout(column(self.verdict, (split, 1), gap=10))

        self.finding.activated.connect(self._show_finding)
        self.tabs.currentChanged.connect(self._match_tab)
        self.shifts.view_changed.connect(self._match_tab)
        self.shifts.chosen.connect(self.detail.show_condition)
        self.detail.level_changed.connect(self.shifts.select)

    def show_audit(self, audit: Audit, scores: AuditScores) -> None:
        self.audit, self._scores = audit, scores
        self.verdict.say(audit.verdict, audit.headline, audit.summary)
        self._repair.setVisible(any(map(readings.is_repairable, audit.findings)))
        names = audit.model.card.findings
        refill(self.finding, ((wording.label_text(name), name) for name in names))
        leading = [at.label for at in audit.findings if at.label] + [at.label for at in audit.cells]
        choose(self.finding, (*leading, *names)[0])
        self.finding.setVisible(len(names) > 1)
        set_content(self.advice, Deferred(partial(readings.advice_list, audit)))
        set_content(self.notes, Deferred(partial(readings.notes_list, audit)))
        self._count(self.notes, len(audit.notes))
        # The heat map would hide a worse finding of another kind.
        about_shifts = all(at.kind == "shift" for at in audit.findings[:1])
        self.tabs.setCurrentWidget(self.shifts if about_shifts else self.findings)
        self._show_finding()

    def _show_finding(self) -> None:
        assert self.audit
        assert self._scores
        audit, name = self.audit, self.finding.currentData()
        kinds = [at.kind for at in audit.findings if at.label in (name, None)]
        # Nobody should have to try each label in turn to find the worst.
        findings = [
            at for at in audit.findings if at.label in (name, None) or at.rank <= _ALWAYS_LISTED
        ]
        actions = (self._show_evidence, self._ask_for_repair)
        listed = partial(readings.findings_list, audit, findings, *actions)
        set_content(self.findings, Deferred(listed))
        self._count(self.findings, len(findings))
        subgroups = subgroup_sections(audit.subgroups, name)
        set_content(self.subgroups, _tables(subgroups, "No subgroups were examined."))
        self._count(self.subgroups, kinds.count("subgroup"))
        shortcuts = shortcut_sections(audit.shortcuts, name)
        set_content(self.shortcuts, _tables(shortcuts, "No shortcut check was run."))
        self._count(self.shortcuts, kinds.count("shortcut") + kinds.count("data"))
        self.shifts.show_audit(audit, name)
        self._has_shifts = bool(audit.grid(name))
        if self._has_shifts:
            self.detail.show_audit(self._scores, name)
        self._match_tab()

    def _ask_for_repair(self) -> None:
        assert self.audit
        self.repair_wanted.emit(self.audit.model.name, self.audit.run)

    def _count(self, tab: QWidget, number: int) -> None:
        title = self._titles[tab]
        self.tabs.setTabText(self.tabs.indexOf(tab), f"{title} ({number})" if number else title)

    def _match_tab(self) -> None:
        """Tables that lead to no tile take the whole width."""
        tab = self.tabs.currentWidget()
        figures = tab is self.shifts and self.shifts.view == FIGURES
        wide = figures or tab in (self.subgroups, self.shortcuts)
        self.detail.setVisible(self._has_shifts and not wide)

    def _show_evidence(self, finding: Finding) -> None:
        if finding.label not in (self.finding.currentData(), None):
            choose(self.finding, finding.label)
            self._show_finding()
        if finding.kind == "shift":
            self.shifts.show_view(HEAT_MAP)
            self.detail.show_condition(Condition(shift=finding.shift, level=finding.level))
        elif finding.kind == "baseline":
            self.shifts.show_view(FIGURES)
            self.tabs.setCurrentWidget(self.shifts)
        else:
            is_subgroup = finding.kind == "subgroup"
            self.tabs.setCurrentWidget(self.subgroups if is_subgroup else self.shortcuts)


def _tables(sections: list[Section], if_none: str) -> QWidget:
    return Deferred(partial(readings.tables, sections, if_none))
