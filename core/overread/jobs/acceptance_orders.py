from dataclasses import dataclass

from overread.domain.acceptance import Acceptance
from overread.jobs.order import Order
from overread.jobs.tasks import KeyChoice, SignedPdf


@dataclass(frozen=True)
class WriteAcceptanceReport(Order[SignedPdf]):
    task = "overread.tasks.acceptance_report:write_acceptance_report"
    test: Acceptance
    key: KeyChoice
