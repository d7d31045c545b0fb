"""Signing what the monitor found."""

from pathlib import Path

from overread.domain.monitoring import Monitoring
from overread.domain.monitoring_report import MonitoringReport
from overread.domain.runs import SignedReport
from overread.jobs.monitoring_orders import WriteMonitoringReport
from overread.operations.declining.latest import latest_decline, latest_reviews
from overread.operations.drifting.latest import latest_drift
from overread.operations.monitoring.charting import View
from overread.operations.operation import Context
from overread.operations.reports import ReportOptions, keep_report
from overread.operations.tools.history import history
from overread.operations.tools.showing import entry_of
from overread.store.files import check_destination


def sign_monitoring(
    context: Context, monitoring: Monitoring, options: ReportOptions, out: Path
) -> SignedReport:
    """The run must have been recorded, since the report is kept under it."""
    workspace = context.workspace
    check_destination(out, ".pdf")
    as_of = options.as_of if isinstance(options, View) else None
    with workspace.tool_files.reading(monitoring.tool.name) as file:
        changes = history(file)
        decline, reviews = latest_decline(file, as_of), latest_reviews(file, as_of)
    entry = entry_of(workspace, monitoring.tool)
    report = MonitoringReport(
        context.run_id,
        context.started_at,
        monitoring,
        entry,
        changes,
        as_of,
        drift=latest_drift(workspace, monitoring.tool.name),
        decline=decline,
        reviews=reviews,
    )
    context.job.report("Writing the report")
    order = WriteMonitoringReport(report, options.key_choice(workspace))
    signed = context.workers.ask(order, context.job)
    return keep_report(workspace, report.run, report.title, signed, out)
