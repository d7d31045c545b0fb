from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QTabWidget

from overread.domain import wording
from overread.domain.runs import SignedReport
from overread.domain.signature import Verification
from overread.operations.approving_reports import Countersigned
from overread.operations.committee.writing import CommitteeWritten
from overread.operations.listing import Contents
from overread.operations.reports import CopyReport, Verify, copy_report, verify
from overread_desktop.backend import Backend
from overread_desktop.pages.page import Page
from overread_desktop.pages.reports.dialogs import ApproveDialog, CommitteeDialog, tool_names
from overread_desktop.pages.reports.history import HistoryTab
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, card, column, empty_page, holder, row
from overread_desktop.widgets.table import Column, Table

_COLUMNS: tuple[Column, ...] = (
    ("Signed", lambda report: wording.local_time(report.created_at)),
    ("Report", lambda report: report.title),
    ("Signer", lambda report: report.signer.short_name),
    ("Saved as", lambda report: report.exported_to),
)


class ReportsPage(Page):
    audit_wanted = Signal()
    monitor_wanted = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Reports")
        self.table = Table("Signed reports")
        self.outcome = Banner(dismissable=True)
        actions = row(
            button("Open", self._open),
            button("Check signature", lambda: self.check(self._report().exported_to)),
            button("Save a copy…", self._save_copy),
            STRETCH,
        )
        # The outcome of a check shows even while there are no reports, so it is outside this.
        self._list = QStackedWidget()
        self._list.addWidget(card(self.table, actions))
        self._list.addWidget(
            empty_page(
                "No reports yet",
                "A committee report gathers all the evidence on one tool. Monitor and Audit each "
                "export a report of their own. A copy of every report is kept here.",
                button("Go to Monitor", self.monitor_wanted.emit),
                button("Go to Audit", self.audit_wanted.emit),
            )
        )
        self.history, self.tabs = HistoryTab(backend, self.outcome), QTabWidget()
        self.tabs.setAccessibleName("Reports and history")
        self.tabs.addTab(self._list, "Signed reports")
        self.tabs.addTab(self.history, "History")
        controls = (
            STRETCH,
            button("Check another PDF…", self._check_another),
            button("Approve a report…", self._approve),
            button("Committee report…", self.write_for_committee, "primary"),
        )
        self.arrange(controls, holder(column(self.outcome, (self.tabs, 1))))
        self.table.doubleClicked.connect(self._open)

    def show_contents(self, contents: Contents) -> None:
        self._list.setCurrentIndex(int(not contents.reports))
        self.table.fill(_COLUMNS, contents.reports)

    def announce(self, report: SignedReport) -> None:
        self.outcome.say("holds", f"Signed and saved as {report.exported_to}")

    def write_for_committee(self) -> None:
        def show(result: CommitteeWritten) -> None:
            self.tabs.setCurrentWidget(self._list)
            # The tool's verdict, lest a green banner about the file be taken for one.
            detail = f"Signed and saved as {result.report}. The approver signs next."
            self.outcome.say(result.verdict, f"{result.tool}: {result.headline}", detail)

        if tool_names(self.backend.contents):
            CommitteeDialog(self, self.backend, show).open()
        else:
            self.outcome.say("inconclusive", "There is no tool yet. Add one on Overview first.")

    def check(self, file: Path) -> None:
        self.outcome.hide()
        show = partial(self._show_check, file)
        self.backend.start("Checking a PDF", verify, Verify(file=file), show, self.outcome.complain)

    def _show_check(self, file: Path, result: Verification) -> None:
        waiting = ", and awaits its approver" * ("approver" in result.awaiting)
        if not result.intact:
            self.outcome.say("breaks", f"{file.name} fails the check", result.message)
        elif result.trusted:
            headline = f"{file.name} is unchanged and trusted{waiting}"
            self.outcome.say("inconclusive" if waiting else "holds", headline, result.message)
        else:
            headline = f"{file.name} is unchanged{waiting}, but a signer is not trusted"
            self.outcome.say("worse", headline, result.message)

    def _approve(self) -> None:
        def show(result: Countersigned) -> None:
            self._show_check(result.report, result)

        chosen: SignedReport | None = self.table.current()
        awaits = chosen and chosen.signer.role == "author"
        ApproveDialog(
            self, self.backend, chosen.exported_to if chosen and awaits else None, show
        ).open()

    def _report(self) -> SignedReport:
        report: SignedReport = self.table.current()
        return report

    def _open(self) -> None:
        path = self._report().exported_to
        if not path.is_file():
            self.outcome.complain(f"{path} has been moved or deleted. Save a copy to get it back.")
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.outcome.complain(f"No PDF reader could be started. The report is at {path}.")

    def _save_copy(self) -> None:
        report = self._report()
        start = str(report.exported_to)
        if out := QFileDialog.getSaveFileName(self, "Save a copy", start, "PDF (*.pdf)")[0]:
            self.backend.start(
                "Saving a copy",
                copy_report,
                CopyReport(sha256=report.sha256, out=Path(out)),
                lambda path: self.outcome.say("holds", f"Saved as {path}"),
            )

    def _check_another(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Check a PDF", "", "PDF (*.pdf)")[0]:
            self.check(Path(file))
