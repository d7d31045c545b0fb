from collections.abc import Iterator

from overread.jobs.comparison_orders import WriteComparisonReport
from overread.jobs.tasks import SignedPdf
from overread.report.comparison_report import comparison_pdf
from overread.report.signing import sign_pdf
from overread.tasks.signing import load_key


def write_comparison_report(order: WriteComparisonReport) -> Iterator[SignedPdf]:
    key = load_key(order.key)
    pdf = comparison_pdf(order.comparison, key.identity)
    yield SignedPdf(sign_pdf(pdf, key, f"Overread comparison {order.comparison.run}"), key.identity)
