from dataclasses import dataclass

from overread.domain.committee import Dossier, Summary
from overread.domain.sections import Section
from overread.domain.settings import Paper
from overread.jobs.explain_orders import ReportedRun
from overread.jobs.order import Order
from overread.jobs.tasks import KeyChoice, SignedPdf


@dataclass(frozen=True)
class CommitteeReport:
    dossier: Dossier
    summary: Summary
    explained: tuple[ReportedRun, ...]
    history: tuple[Section, ...]
    attachments: dict[str, bytes]
    paper: Paper

    @property
    def title(self) -> str:
        return f"Committee report on {self.summary.tool}"


@dataclass(frozen=True)
class WriteCommitteeReport(Order[SignedPdf]):
    task = "overread.tasks.committee_report:write_committee_report"
    report: CommitteeReport
    key: KeyChoice
