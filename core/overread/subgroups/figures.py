"""Sensitivity, specificity and AUROC within each group; without labels, the flag rate."""

from collections.abc import Iterator, Sequence

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.record import Integers
from overread.domain.scores import UNKNOWN
from overread.domain.subgroups import Factor, GroupFigure
from overread.metrics.draws import Measurer, Sample
from overread.metrics.estimates import estimate
from overread.metrics.proportions import proportion
from overread.metrics.resampling import Resampling
from overread.subgroups.outcomes import Outcomes

_MOST_RESAMPLES = 1000
_MOST_WEIGHTS = 2000


def group_figures(
    outcomes: Outcomes, factors: Sequence[Factor], seed: int, resamples: int
) -> Iterator[list[GroupFigure]]:
    """One list for each factor. A finding that no study is labelled for is left out."""
    truth = outcomes.truth
    resampling = Resampling(outcomes.patients, seed, min(resamples, _MOST_RESAMPLES), _MOST_WEIGHTS)
    findings = [
        (at, label)
        for at, label in enumerate(outcomes.card.findings)
        if truth is None or (truth[:, at] != UNKNOWN).any()
    ]
    for factor in factors:
        yield [
            GroupFigure(**dict(figure), factor=factor.name, group=group, label=label, metric=metric)
            for code, group in enumerate(factor.groups.values)
            for rows in [np.flatnonzero(factor.groups.codes == code)]
            for at, label in findings
            for metric, figure in _figures(outcomes, rows, at, resampling).items()
        ]


def _figures(
    outcomes: Outcomes, rows: Integers, finding: int, resampling: Resampling
) -> dict[str, Estimate]:
    patients, flagged = outcomes.patients, outcomes.flagged[:, finding]
    if outcomes.truth is None:
        return {"flag_rate": proportion(flagged[rows], patients[rows], "there are no cases")}
    truth = outcomes.truth[:, finding]
    rows = rows[truth[rows] != UNKNOWN]
    ill, well = (rows[truth[rows] == each] for each in (1, 0))
    sample = Sample.of_finding(rows, truth[rows], flagged[rows], outcomes.scores[rows, finding])
    return {
        "sensitivity": proportion(flagged[ill], patients[ill], "no case has the finding"),
        "specificity": proportion(~flagged[well], patients[well], "no case is free of the finding"),
        "auroc": estimate(Measurer(sample, resampling).draws("auroc"), resampling),
    }
