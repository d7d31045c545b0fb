from collections.abc import Iterator

from overread.jobs.real_shift_orders import PictureDifference, WriteDataComparisonReport
from overread.jobs.tasks import SignedPdf
from overread.report.real_shift_report import data_comparison_pdf
from overread.report.signing import sign_pdf
from overread.tasks.gallery import printed
from overread.tasks.real_shift import picture_difference
from overread.tasks.signing import load_key


def write_report(order: WriteDataComparisonReport) -> Iterator[SignedPdf]:
    comparison, key = order.comparison, load_key(order.key)
    pictures = None
    if order.sources is not None:
        rows = picture_difference(PictureDifference(comparison, order.sources))
        pictures = [
            [printed(each, simulated=0 < at < len(row) - 1) for at, each in enumerate(row)]
            for row in rows
        ]
    pdf = data_comparison_pdf(comparison, pictures, key.identity)
    yield SignedPdf(sign_pdf(pdf, key, f"Overread comparison {comparison.run}"), key.identity)
