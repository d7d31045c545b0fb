from collections.abc import Iterator

from overread.jobs.job import Progress
from overread.jobs.monitoring_orders import WriteMonitoringReport
from overread.jobs.tasks import SignedPdf
from overread.report.monitoring_report import monitoring_pdf
from overread.report.signing import sign_pdf
from overread.tasks.signing import load_key


def write_monitoring_report(order: WriteMonitoringReport) -> Iterator[SignedPdf | Progress]:
    key = load_key(order.key)
    yield Progress("Writing the report")
    pdf = monitoring_pdf(order.report, key.identity)
    yield SignedPdf(sign_pdf(pdf, key, f"Overread monitoring {order.report.run}"), key.identity)
