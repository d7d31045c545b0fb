from collections.abc import Iterator

from overread.comparison.differences import measure
from overread.comparison.verdicts import judge
from overread.domain.comparison import Judged
from overread.jobs.comparison_orders import CompareCalls
from overread.jobs.job import Progress
from overread.metrics.resampling import Resampling


def compare_calls(order: CompareCalls) -> Iterator[Judged | Progress]:
    resampling = Resampling(order.patients, order.seed, order.resamples)
    cells = []
    for at, (condition, plausible) in enumerate(order.conditions.items()):
        cells += [measure(each, at, condition, plausible, resampling) for each in order.findings]
        yield Progress("Comparing the models", (at + 1) / len(order.conditions))
    yield judge(cells, order.margin)
