from collections.abc import Iterator

from overread.audit.analysis import conclude
from overread.audit.evidence import Evidence
from overread.audit.results import measure
from overread.domain.audit import Analysis
from overread.jobs.job import Progress
from overread.jobs.tasks import AnalyseScores
from overread.metrics.resampling import Resampling

# 16 kB each, which would otherwise grow with the patients.
_MOST_WEIGHTS = 5000


def analyse_scores(order: AnalyseScores) -> Iterator[Analysis | Progress]:
    truth = order.reference.values if order.reference else None
    resampling = Resampling(order.patients, order.seed, order.resamples, _MOST_WEIGHTS)
    evidence = Evidence(order.card, order.scores, truth, resampling)
    results = []
    for done, rows in enumerate(measure(evidence, order.plan), 1):
        results += rows
        yield Progress("Computing intervals", done / len(order.scores.conditions))
    yield conclude(evidence, order.plan.without(order.idle), results, order.other_findings)
