from dataclasses import dataclass

from overread.domain.comparison import Comparison, Judged, PairedCalls
from overread.domain.plan import Condition
from overread.domain.record import Integers
from overread.jobs.order import Order
from overread.jobs.tasks import KeyChoice, SignedPdf


@dataclass(frozen=True, eq=False)
class CompareCalls(Order[Judged]):
    task = "overread.tasks.comparison:compare_calls"
    findings: tuple[PairedCalls, ...]
    conditions: dict[Condition, bool]
    """The plan's, in order, and whether each is met in practice."""
    patients: Integers
    margin: float
    seed: int
    resamples: int


@dataclass(frozen=True)
class WriteComparisonReport(Order[SignedPdf]):
    task = "overread.tasks.comparison_report:write_comparison_report"
    comparison: Comparison
    key: KeyChoice
