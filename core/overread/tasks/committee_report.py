from collections.abc import Iterator

from overread.jobs.committee_orders import WriteCommitteeReport
from overread.jobs.tasks import SignedPdf
from overread.report.committee_report import committee_pdf
from overread.report.signature_blocks import sign_block
from overread.tasks.printing import printed
from overread.tasks.signing import load_key


def write_committee_report(order: WriteCommitteeReport) -> Iterator[SignedPdf]:
    key = load_key(order.key)
    author = key.identity.model_copy(update={"role": "author"})
    pdf = committee_pdf(order.report, printed, author)
    yield SignedPdf(sign_block(pdf, key, "author"), author)
