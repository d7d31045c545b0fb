from collections.abc import Iterator

from overread.jobs.explain_orders import WriteExplanationReport
from overread.jobs.tasks import SignedPdf
from overread.report.explanation_report import explanation_pdf
from overread.report.signing import sign_pdf
from overread.tasks.printing import printed
from overread.tasks.signing import load_key


def write_report(order: WriteExplanationReport) -> Iterator[SignedPdf]:
    key = load_key(order.key)
    pdf = explanation_pdf(order.title, order.runs, printed, key.identity)
    reason = f"Overread explanation {order.runs[-1].run.run}"
    yield SignedPdf(sign_pdf(pdf, key, reason), key.identity)
