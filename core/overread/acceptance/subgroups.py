"""The main figures within each scanner, site and kind of patient."""

from collections.abc import Iterator, Mapping, Sequence

from overread.acceptance.figures import SHARES, Figures
from overread.domain.acceptance import Subgroup
from overread.domain.columns import Coded
from overread.domain.criteria import Criterion
from overread.domain.strata import FACTOR_TITLES, NOT_STATED, strata
from overread.metrics.estimates import is_below

MAIN_METRICS = ("sensitivity", "specificity", "auroc")
MOST_GROUPS = 50


def subgroups_of(
    figures: Figures, others: Mapping[str, Coded], criteria: Sequence[Criterion]
) -> Iterator[Subgroup]:
    cases = figures.cases
    metrics = [metric for metric in MAIN_METRICS if not figures.obstacle(metric)]
    for factor, column in factors_of(figures, others).items():
        groups = column[cases.analysed].used()
        if len(groups) > MOST_GROUPS:
            continue
        for group in sorted(groups, key=lambda name: (name == NOT_STATED, name.casefold())):
            members = column.equals(group)
            within, rest = figures.among(members), figures.among(~members)
            for metric in metrics:
                figure = within.estimate(metric)
                verdicts = (
                    criterion.by_interval(figure.low, figure.high)
                    for criterion in criteria
                    if criterion.metric == metric
                )
                yield Subgroup(
                    **dict(figure),
                    label=cases.finding,
                    metric=metric,
                    factor=factor,
                    group=group,
                    fails="fail" in verdicts,
                    lags=metric in SHARES and is_below(figure, rest.estimate(metric)),
                )


def factors_of(figures: Figures, others: Mapping[str, Coded]) -> dict[str, Coded]:
    """Those that divide the analysed studies, and all that were asked for."""
    cases = figures.cases
    usual: dict[str, Coded] = {factor: strata(cases.said, factor) for factor in FACTOR_TITLES}
    dividing = {name: at for name, at in usual.items() if len(at[cases.analysed].used()) > 1}
    return dividing | dict(others)
