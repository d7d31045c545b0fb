"""The two models' figures on the same studies, each patient being their own control."""

import numpy as np

from overread.domain.audit import CLASS_OF, Error, Measure
from overread.domain.comparison import Calls, ComparedCell, Difference, PairedCalls
from overread.domain.plan import CLEAN, Condition
from overread.domain.record import Booleans
from overread.domain.scores import UNKNOWN
from overread.metrics.draws import Draws, Measurer, Sample, share_draws
from overread.metrics.estimates import estimate, paired_change
from overread.metrics.resampling import Resampling
from overread.metrics.significance import sign_flip_p_value
from overread_models.card import means_no_finding

_MEASURES: tuple[Measure, Measure] = ("sensitivity", "specificity")
_ERRORS: tuple[Error, Error] = ("missed", "false")


def measure(
    pair: PairedCalls, at: int, condition: Condition, plausible: bool, resampling: Resampling
) -> ComparedCell:
    """The cell of the plan's condition at that position, not yet judged."""
    a, b = pair.a.flags, pair.b.flags
    labelled = bool((pair.truth != UNKNOWN).any())
    if labelled:
        differences = _against_labels(pair, at, condition == CLEAN, resampling)
    else:
        differences = [_shares("flag_rate", a[at], b[at], resampling)]
    if condition != CLEAN:
        differences.append(_shares("flip_rate", a[at] != a[0], b[at] != b[0], resampling))
    return ComparedCell(
        shift=condition.shift,
        level=condition.level,
        label=pair.label,
        verdict="inconclusive" if labelled else "unlabelled",
        plausible=plausible,
        agreement=estimate(share_draws(a[at] == b[at], resampling), resampling),
        differences=tuple(differences),
    )


def _against_labels(
    pair: PairedCalls, at: int, with_auroc: bool, resampling: Resampling
) -> list[Difference]:
    cases = np.flatnonzero(pair.truth != UNKNOWN)

    def measurer(calls: Calls, stream: int) -> Measurer:
        flagged, scores = calls.flags[at, cases], calls.baseline_scores[cases]
        sample = Sample.of_finding(cases, pair.truth[cases], flagged, scores)
        return Measurer(sample, resampling, stream)

    a, b = measurer(pair.a, 0), measurer(pair.b, 1)
    errors = _ERRORS[::-1] if means_no_finding(pair.label) else _ERRORS
    differences = [
        _difference(metric, a.draws(metric), b.draws(metric), resampling).model_copy(
            update={"error": error, **_exact_test(pair, at, CLASS_OF[metric], resampling)}
        )
        for metric, error in zip(_MEASURES, errors, strict=True)
    ]
    if with_auroc:
        differences.append(_difference("auroc", a.draws("auroc"), b.draws("auroc"), resampling))
    return differences


def _exact_test(pair: PairedCalls, at: int, kind: int, resampling: Resampling) -> dict[str, float]:
    among = pair.truth == kind
    if not among.any():
        return {}
    gains = (pair.a.flags[at, among] == kind).astype(int) - (pair.b.flags[at, among] == kind)
    larger_way = gains if gains.sum() > 0 else -gains
    return {
        "only_a_right": int((gains > 0).sum()),
        "only_b_right": int((gains < 0).sum()),
        "p_value": min(1.0, 2 * sign_flip_p_value(larger_way, resampling.patients[among])),
    }


def _shares(metric: str, a: Booleans, b: Booleans, resampling: Resampling) -> Difference:
    draws = share_draws(a, resampling, 0), share_draws(b, resampling, 1)
    return _difference(metric, *draws, resampling)


def _difference(metric: str, a: Draws, b: Draws, resampling: Resampling) -> Difference:
    first, second = estimate(a, resampling), estimate(b, resampling)
    change = first if first.not_estimable else paired_change(b, a, resampling)
    return Difference(metric=metric, a=first, b=second, difference=change)
