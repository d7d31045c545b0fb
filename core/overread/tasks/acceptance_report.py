from collections.abc import Iterator

from overread.jobs.acceptance_orders import WriteAcceptanceReport
from overread.jobs.tasks import SignedPdf
from overread.report.acceptance_report import acceptance_pdf
from overread.report.signing import sign_pdf
from overread.tasks.signing import load_key


def write_acceptance_report(order: WriteAcceptanceReport) -> Iterator[SignedPdf]:
    key = load_key(order.key)
    pdf = acceptance_pdf(order.test, key.identity)
    yield SignedPdf(sign_pdf(pdf, key, f"Overread acceptance {order.test.run}"), key.identity)
