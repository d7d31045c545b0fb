"""Where each page's requests lead. No page knows another."""

from functools import partial
from typing import TYPE_CHECKING

from overread.domain.conversation import Step
from overread.domain.runs import SignedReport
from overread_desktop.dialogs.export_report import ExportReportDialog
from overread_desktop.pages.monitor.panel import ToolPanel

if TYPE_CHECKING:
    from overread_desktop.main_window import MainWindow


def connect_pages(window: "MainWindow") -> None:
    overview, audit, monitor = window.overview, window.audit, window.monitor
    explain, repair, reports = window.explain, window.repair, window.reports
    for wanted in (overview.tool_wanted, audit.form.tool_wanted, explain.tool_wanted):
        wanted.connect(window.add_tool)
    for asking in (window.studies, audit.form, explain):
        asking.studies_wanted.connect(window.add_studies)
    for wanted in (overview.results_wanted, monitor.results_wanted):
        wanted.connect(monitor.feed.open_import)
    for wanted, fill, page in (
        (overview.audit_wanted, audit.start_for, audit),
        (overview.result_wanted, audit.open_run, audit),
        (overview.explanation_wanted, explain.open_run, explain),
        (overview.repair_wanted, repair.open_run, repair),
        (audit.results.repair_wanted, repair.start_from_audit, repair),
        (monitor.performance.repair_wanted, repair.start_from_decline, repair),
        (repair.results.comparison_wanted, audit.open_comparison, audit),
        (repair.train.audit_wanted, audit.start_for, audit),
    ):
        wanted.connect(fill)
        wanted.connect(lambda *_, page=page: window.go_to(page))
    overview.demo_wanted.connect(window.open_demo)
    overview.page_wanted.connect(window.go_to_title)
    overview.monitor_wanted.connect(partial(_open_tool, window))
    monitor.feed.imported.connect(lambda name: _open_tool(window, name, monitor.feed))
    monitor.feed.chart_wanted.connect(lambda: monitor.tabs.setCurrentWidget(monitor.rates))
    audit.export_wanted.connect(partial(_export, window))
    repair.ended_unseen.connect(window.notice.say)
    repair.start.tool_wanted.connect(lambda: window.go_to(overview))
    reports.monitor_wanted.connect(lambda: window.go_to(monitor))
    reports.audit_wanted.connect(lambda: window.go_to(audit))


def open_step(window: "MainWindow", step: Step) -> bool:
    """Opens the run that a step of the assistant made. False if no page lists it."""
    if (contents := window.backend.contents) and step.run:
        for page, listed in (
            (window.audit, contents.audits),
            (window.explain, contents.explanations),
            (window.repair, contents.repairs),
        ):
            if step.run in [each.run for each in listed]:
                page.open_run(step.run)
                window.go_to(page)
                return True
    return False


def _open_tool(window: "MainWindow", name: str, panel: ToolPanel | None = None) -> None:
    window.monitor.open_tool(name, panel)
    window.go_to(window.monitor)


def _export(window: "MainWindow", run: str) -> None:
    def show(report: SignedReport) -> None:
        window.reports.announce(report)
        window.go_to(window.reports)

    ExportReportDialog(window, window.backend, run, show).open()
