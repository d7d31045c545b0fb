from collections.abc import Iterator

from overread.jobs.export_orders import WriteChangeRecord, WriteTrainingReport
from overread.jobs.tasks import SignedPdf
from overread.report.change_record import change_record_pdf
from overread.report.signing import sign_pdf
from overread.report.training_report import training_pdf
from overread.tasks.signing import load_key


def write_change_record(order: WriteChangeRecord) -> Iterator[SignedPdf]:
    key = load_key(order.key)
    pdf = change_record_pdf(order.record, key.identity)
    reason = f"Overread change record {order.record.candidate.run}"
    yield SignedPdf(sign_pdf(pdf, key, reason), key.identity)


def write_training_report(order: WriteTrainingReport) -> Iterator[SignedPdf]:
    key = load_key(order.key)
    pdf = training_pdf(order.model, order.command, order.finished_at, key.identity)
    yield SignedPdf(sign_pdf(pdf, key, f"Overread training {order.model.run}"), key.identity)
