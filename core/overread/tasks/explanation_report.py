from collections.abc import Iterator

from overread.domain.picture import Picture
from overread.jobs.explain_orders import WriteExplanationReport
from overread.jobs.tasks import SignedPdf
from overread.report.explanation_report import explanation_pdf
from overread.report.signing import sign_pdf
from overread.tasks.printing import SYNTHETIC, png_of
from overread.tasks.reporting import load_key


def write_report(order: WriteExplanationReport) -> Iterator[SignedPdf]:
    key = load_key(order.key)
    pdf = explanation_pdf(order.title, order.runs, _printed, key.identity)
    reason = f"Overread explanation {order.runs[-1].run.run}"
    yield SignedPdf(sign_pdf(pdf, key, reason), key.identity)


def _printed(picture: Picture, is_synthetic: bool) -> bytes:
    return png_of(picture, SYNTHETIC * is_synthetic, legible=True)
