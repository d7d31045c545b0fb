from collections.abc import Iterator

from overread.domain.subgroups import GroupFigure, Subgroups
from overread.jobs.job import Progress
from overread.jobs.subgroup_orders import ExamineSubgroups
from overread.subgroups.figures import group_figures
from overread.subgroups.findings import conclude
from overread.subgroups.outcomes import Outcomes
from overread.subgroups.search import Search


def examine(order: ExamineSubgroups) -> Iterator[Subgroups | Progress]:
    outcomes = Outcomes(order.card, order.scores, order.truth, order.patients)
    figures: list[GroupFigure] = []
    by_factor = group_figures(outcomes, order.factors, order.seed, order.resamples)
    for done, rows in enumerate(by_factor, 1):
        figures += rows
        yield Progress("Measuring subgroups", done / len(order.factors))
    if order.truth is None:
        why = "Without labels, errors cannot be counted, so no worst group is sought."
        yield Subgroups(figures=tuple(figures), not_searched=why)
        return
    search = Search(outcomes, order.factors)
    for share in search.run():
        yield Progress("Seeking the worst group", share)
    yield conclude(search, tuple(figures), order.plan)
