from collections.abc import Iterator

from overread.audit.evidence import Evidence
from overread.audit.results import measure
from overread.domain.audit import Result
from overread.domain.plan import AuditPlan, MetricChoice
from overread.domain.trained import HELD_OUT_METRICS
from overread.jobs.starting_orders import MeasureHeldOut
from overread.metrics.resampling import Resampling

_RESAMPLES = 2000
_MOST_WEIGHTS = 5000


def measure_held_out(order: MeasureHeldOut) -> Iterator[list[Result]]:
    """Just as an audit measures its baseline."""
    resampling = Resampling(order.patients, 0, _RESAMPLES, _MOST_WEIGHTS)
    plan = AuditPlan(metrics=tuple(MetricChoice(name=name) for name in HELD_OUT_METRICS))
    yield from measure(Evidence(order.card, order.scores, order.truth, resampling), plan)
