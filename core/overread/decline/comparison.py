"""The test for decline: every finding and metric as one family."""

from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.decline import FALSE_ALARMS, WIDEST_FALL, Compared, DeclineVerdict, Metric
from overread.metrics.significance import weighted_holm
from overread.metrics.weighted_measures import Figure, estimate_of, measure
from overread.metrics.weighted_sample import Sample
from overread.metrics.weighted_shares import Difference, Share, mean_of

# Missed cases do the most harm and have the fewest studies, so they get most of the level.
_WEIGHTS: dict[Metric, float] = {"sensitivity": 3, "specificity": 1, "auroc": 1}
_FEWEST_PATIENTS = 5

Sets = Mapping[str, tuple[Sample, Sample]]
"""For each finding, the reference and the current sample."""


def compare(sets: Sets) -> list[Compared]:
    """The mean over findings comes first, where there are several."""
    scored = any(np.isfinite(at.studies.score).any() for pair in sets.values() for at in pair)
    metrics: list[Metric] = [name for name in get_args(Metric) if scored or name != "auroc"]
    figures: dict[tuple[str | None, Metric], tuple[Figure, Figure]] = {
        (finding, metric): (measure(reference, metric), measure(current, metric))
        for finding, (reference, current) in sets.items()
        for metric in metrics
    }
    if len(sets) > 1:
        figures = {
            (None, at): _overall([figures[name, at] for name in sets]) for at in metrics
        } | figures
    rows = [_row(finding, metric, *pair) for (finding, metric), pair in figures.items()]
    tested = {place: row.p for place, row in enumerate(rows) if row.p is not None}
    weights = [_WEIGHTS[rows[at].metric] for at in tested]
    adjusted = weighted_holm(list(tested.values()), weights)
    for place, p, weight in zip(tested, adjusted, weights, strict=True):
        row = rows[place]
        verdict = "declined" if p <= FALSE_ALARMS else row.verdict
        before, after = figures[row.finding, row.metric]
        fall = None
        if row.metric != "auroc" and isinstance(before, Share) and isinstance(after, Share):
            fall = Difference(before, after).detectable_fall(FALSE_ALARMS * weight / sum(weights))
        found = {"adjusted_p": p, "verdict": verdict, "detectable_fall": fall}
        rows[place] = row.model_copy(update=found)
    return rows


def verdict_of(rows: Sequence[Compared]) -> DeclineVerdict:
    """Without a decline, the leading sensitivity and specificity say whether one could show."""
    if any(row.verdict == "declined" for row in rows):
        return "declined"
    told = all(row.verdict == "no_decline_shown" for row in rows[:2])
    return "no_decline_shown" if told else "too_few_cases"


def _overall(pairs: Sequence[tuple[Figure, Figure]]) -> tuple[Figure, Figure]:
    """Findings weigh the same in both sets. Pooled, a change of mix would look like a fall."""
    both = [(old, new) for old, new in pairs if isinstance(old, Share) and isinstance(new, Share)]
    if not both:
        nothing = Estimate(n=0, patients=0, not_estimable="no finding has it in both sets")
        return nothing, nothing
    weights = np.array([old.n * new.n / (old.n + new.n) for old, new in both])
    return mean_of([old for old, _ in both], weights), mean_of([new for _, new in both], weights)


def _row(finding: str | None, metric: Metric, before: Figure, after: Figure) -> Compared:
    reference, current = estimate_of(before), estimate_of(after)
    p = fall = None
    if isinstance(before, Share) and isinstance(after, Share):
        change = Difference(before, after)
        difference = change.estimate()
        if metric in _WEIGHTS:
            fall = max(0.0, -(difference.low or 0))
            if min(reference.patients, current.patients) >= _FEWEST_PATIENTS:
                p = change.p_of_fall()
    else:
        side, lacking = ("current", current) if current.value is None else ("reference", reference)
        difference = Estimate(
            n=reference.n + current.n,
            patients=reference.patients + current.patients,
            not_estimable=f"in the {side} set, {lacking.not_estimable}",
        )
    told = p is not None and fall is not None and fall <= WIDEST_FALL
    return Compared(
        finding=finding,
        metric=metric,
        reference=reference,
        current=current,
        difference=difference,
        p=p,
        verdict=None if metric not in _WEIGHTS else "no_decline_shown" if told else "too_few_cases",
        possible_fall=fall,
    )
