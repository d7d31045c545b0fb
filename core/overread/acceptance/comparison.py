"""Two versions or tools on the same studies, each study being its own control."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from overread.acceptance.cases import Cases
from overread.acceptance.figures import SHARES, Figures
from overread.acceptance.subgroups import MAIN_METRICS
from overread.domain.acceptance import Difference
from overread.domain.audit import Estimate
from overread.domain.record import Integers
from overread.metrics.estimates import paired_change
from overread.metrics.paired_shares import mean_gain
from overread.metrics.significance import holm, sign_flip_p_value

ALPHA = 0.05
_Z = float(special.ndtri(1 - ALPHA / 2))
# Beyond this the exact test is slow, and the normal curve agrees with it.
_MOST_FOR_EXACT = 5000


def differences(tested: Figures, other_cases: Cases) -> Iterator[Difference]:
    """`other_cases` has the same labels in the same order."""
    other = Figures(other_cases, tested.resampling, stream=1)
    for metric in MAIN_METRICS:
        both = tested.rows(metric) & other.rows(metric)
        yield _difference(metric, tested.among(both), other.among(both))


def adjusted(found: Sequence[Difference]) -> tuple[Difference, ...]:
    """Holm's correction over every finding and metric."""
    p_values = iter(holm([each.p_value for each in found if each.p_value is not None]))
    settled = []
    for each in found:
        if each.p_value is not None:
            p_value = next(p_values)
            direction = "better" if (each.change.value or 0) > 0 else "worse"
            outcome = direction if p_value < ALPHA else "no difference shown"
            each = each.model_copy(update={"p_adjusted": p_value, "outcome": outcome})
        settled.append(each)
    return tuple(settled)


def _difference(metric: str, tested: Figures, other: Figures) -> Difference:
    ours, theirs = tested.estimate(metric), other.estimate(metric)
    why = tested.obstacle(metric) or ours.not_estimable
    if not tested.obstacle(metric) and other.obstacle(metric):
        why = f"for the other, {other.obstacle(metric)}"
    elif not tested.obstacle(metric) and not tested.rows(metric).any():
        why = "no labelled study has a result from both"
    nothing = Estimate(n=0, patients=0, not_estimable=why)
    found = Difference(
        label=tested.cases.finding, metric=metric, tested=ours, other=theirs, change=nothing
    )
    if why:
        return found
    known: dict[str, object] = {}
    if metric in SHARES:
        rows, right = tested.share(metric)
        gains = right[rows].astype(int) - other.share(metric)[1][rows]
        known["change"] = mean_gain(gains, tested.cases.patients[rows], _Z)
        known["only_tested_right"] = int((gains > 0).sum())
        known["only_other_right"] = int((gains < 0).sum())
        known["p_value"] = _two_sided(gains, tested.cases.patients[rows])
    else:
        before, after = other.draws(metric), tested.draws(metric)
        known["change"] = paired_change(before, after, tested.resampling)
        changes = after.values - before.values
        known["p_value"] = float(2 * special.ndtr(-abs(changes[0]) / np.nanstd(changes[1:])))
    return found.model_copy(update=known)


def _two_sided(gains: Integers, patients: Integers) -> float:
    if np.count_nonzero(gains) > _MOST_FOR_EXACT:
        spread = np.sqrt((np.bincount(patients, gains) ** 2).sum())
        return float(2 * special.ndtr(-abs(gains.sum()) / spread)) if spread else 1.0
    return min(1.0, 2 * sign_flip_p_value(gains if gains.sum() > 0 else -gains, patients))
