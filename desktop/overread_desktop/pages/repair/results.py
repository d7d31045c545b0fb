"""A finished repair, and what can be done with its candidate."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from overread.domain.candidates import Candidate
from overread.domain.gate_wording import tone_of
from overread.domain.repair_tables import REMEDY_WORDS
from overread.domain.wording import local_time
from overread.operations.candidates.requests import Decided, ModelExported
from overread.operations.repairing.policy_export import ExportedPolicy
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import sign_run
from overread_desktop.pages.removing import ask_to_remove
from overread_desktop.pages.repair import dialogs, readings
from overread_desktop.pages.repair.wording import for_window
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    button,
    card,
    column,
    holder,
    label,
    plain_tip,
    row,
    scrolling,
    set_content,
)
from overread_desktop.widgets.deferred import Deferred

_TITLES = ("Before and after", "What got worse", "Checks", "Remedies", "Policy", "Data and notes")
WORSE, POLICY, NOTES = 1, 4, 5
_ONLY_HERE = "Only Overread's copy has changed, not what runs on patients."
_LOG_IT = "Log the day on which it takes effect under Monitor, About the tool."


class Results(QWidget):
    comparison_wanted = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.candidate: Candidate | None = None
        self.verdict, self.notice = Banner(role="heading"), Banner(dismissable=True)
        self.standing, self.why = label(role="strong"), label(role="muted")
        self.approve = button("Approve…", self._approve, "primary")
        self.roll_back = button("Roll back…", self._roll_back)
        self.export = button("Export…", self._export, tip="Weights, cards and the change record")
        record = button("Signed change record…", self._sign)
        self._remove = button("Remove", self._ask_to_remove)
        self._audit = button("Open the audit that was run again", self._open_audit, "tool")
        self._code = button("Save the policy as code…", self._save_policy, "tool")
        self.tabs = QTabWidget()
        self._areas = [scrolling() for _ in _TITLES]
        for area, title in zip(self._areas, _TITLES, strict=True):
            self.tabs.addTab(area, title)
        corner = row(self._audit, self._code)
        corner.setContentsMargins(0, 0, 0, 6)
        self.tabs.setCornerWidget(holder(corner))
        buttons = (self._remove, record, self.export, self.roll_back, self.approve)
        decision = card(row((column(self.standing, self.why, gap=1), 1), *buttons), margin=10)
        self.setLayout(column(self.verdict, (self.tabs, 1), self.notice, decision))
        self.tabs.currentChanged.connect(self._match_tab)

    def show_candidate(self, candidate: Candidate) -> None:
        is_another = self.candidate is None or self.candidate.run != candidate.run
        self.candidate, repair, gate = candidate, candidate.repair, candidate.repair.gate
        self.verdict.say(tone_of(gate), gate.headline, for_window(gate.summary))
        self._show_standing(candidate)
        set_content(self._areas[NOTES], Deferred(partial(readings.data_and_notes, candidate)))
        if is_another:
            self.notice.hide()
            # First, so that no other tab is built.
            self.tabs.setCurrentIndex(WORSE if any(at.fails for at in gate.worse) else 0)
            views = (
                partial(readings.before_and_after, self._backend, gate),
                partial(readings.what_got_worse, gate),
                partial(readings.checks, gate),
                partial(readings.remedies, self._backend, repair),
                partial(readings.policy, repair),
            )
            for area, view in zip(self._areas, views, strict=False):
                set_content(area, Deferred(view))
            for tab, entries in ((WORSE, gate.worse), (NOTES, {*gate.notes, *repair.notes})):
                self.tabs.setTabText(tab, _TITLES[tab] + f" ({len(entries)})" * bool(entries))
            self.tabs.setTabVisible(POLICY, repair.policy is not None)
        self._match_tab()

    @property
    def _shown(self) -> Candidate:
        assert self.candidate
        return self.candidate

    def _show_standing(self, candidate: Candidate) -> None:
        made = f"{REMEDY_WORDS[candidate.remedy].lower()} of {candidate.tool}"
        self.standing.setText(f"{candidate.standing_title}: {candidate.candidate} ({made})")
        last = candidate.decisions[-1:]
        decided = (f"Decided by {at.by}, {local_time(at.decided_at)}." for at in last)
        self.why.setText(" ".join((candidate.standing_text, *decided)))
        is_current = candidate.standing == "approved" and candidate.has_weights
        self.approve.setVisible(candidate.approval is None)
        self.approve.setEnabled(candidate.is_open)
        self.approve.setToolTip(plain_tip("" if candidate.is_open else candidate.standing_text))
        self.roll_back.setVisible(is_current)
        self.export.setVisible(candidate.holds_name or is_current)
        self._remove.setVisible(candidate.holds_name and not is_current)

    def _match_tab(self) -> None:
        if self.candidate:
            repair, is_policy = self.candidate.repair, self.tabs.currentIndex() == POLICY
            self._code.setVisible(is_policy and bool(repair.policy and repair.policy.shifts))
            self._audit.setVisible(not is_policy and repair.gate.comparison is not None)

    def _approve(self) -> None:
        dialogs.ApproveDialog(self, self._backend, self._shown, self._announce).open()

    def _roll_back(self) -> None:
        dialogs.RollBackDialog(self, self._backend, self._shown.tool, self._announce).open()

    def _announce(self, decided: Decided) -> None:
        # The rest of the advice names commands, where the window has buttons.
        left = [_ONLY_HERE] if decided.current else [at for at in decided.advice if "`" not in at]
        self.notice.say("holds", decided.text, " ".join([*left, _LOG_IT]))

    def _export(self) -> None:
        def announce(done: ModelExported) -> None:
            names = ", ".join(file.name for file in done.files)
            detail = " ".join(filter(None, (done.mark, f"{names}.", *done.notes)))
            self.notice.say("worse" if done.mark else "holds", f"Exported to {done.out}", detail)

        dialogs.ExportModelDialog(self, self._backend, self._shown, announce).open()

    def _sign(self) -> None:
        run = self._shown.run
        sign_run(self, self._backend, self.notice, run, "change-record", has_images=False)

    def _save_policy(self) -> None:
        def announce(saved: ExportedPolicy) -> None:
            self.notice.say("holds", f"Saved as {saved.out}")

        dialogs.SavePolicyDialog(self, self._backend, self._shown, announce).open()

    def _ask_to_remove(self) -> None:
        ask_to_remove(self, self._backend, self._shown.candidate)

    def _open_audit(self) -> None:
        self.comparison_wanted.emit(self._shown.repair.gate.comparison)
