"""Sensitivity and its kin in a weighted sample, with variances by patient."""

from dataclasses import replace

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.record import Booleans, Floats
from overread.metrics.weighted_sample import Sample
from overread.metrics.weighted_shares import Pair, Share

# A cell's number is twice the truth plus the flag, so an uncertain study is in none of them.
_CLEARED, _FALSE_FLAG, _MISSED, _CAUGHT = range(4)
_CELLS = {
    "sensitivity": ([_CAUGHT], [_MISSED], "no labelled study has the finding"),
    "specificity": ([_CLEARED], [_FALSE_FLAG], "every labelled study has the finding"),
    "ppv": ([_CAUGHT], [_FALSE_FLAG], "no study was flagged"),
    "prevalence": ([_CAUGHT, _MISSED], [_CLEARED, _FALSE_FLAG], "no study is labelled"),
    "missed": ([_MISSED], [_CAUGHT, _CLEARED, _FALSE_FLAG], "no study is labelled"),
}
_BEYOND_CHANCE = 3.0

Figure = Share | Estimate
"""An Estimate here is one that says why there is no value."""


def measure(sample: Sample, metric: str) -> Figure:
    return _auroc(sample) if metric == "auroc" else _proportion(sample, metric)


def estimate_of(figure: Figure) -> Estimate:
    return figure.estimate() if isinstance(figure, Share) else figure


def fits_truth(flag_rate: float, sample: Sample) -> bool:
    """At any prevalence, the flag rate lies between the rate of false flags and the sensitivity."""
    caught, cleared = (measure(sample, at) for at in ("sensitivity", "specificity"))
    if not (isinstance(caught, Share) and isinstance(cleared, Share)):
        return True
    lowest, highest = 1 - cleared.limit(_BEYOND_CHANCE), caught.limit(_BEYOND_CHANCE)
    return min(lowest, highest) <= flag_rate <= max(lowest, highest)


def _proportion(sample: Sample, metric: str) -> Figure:
    hits, misses, when_empty = _CELLS[metric]
    studies, weights = sample.studies, sample.weights
    cell = 2 * studies.truth + studies.flag
    hit, miss = (np.logical_or.reduce([cell == at for at in side]) for side in (hits, misses))
    counted = hit | miss
    if why := _unseen(sample, {at % 2 for at in hits + misses}):
        return _missing(sample, counted, why)
    if sample.by_truth and metric not in ("sensitivity", "specificity"):
        return _missing(sample, counted, "the studies were chosen by the truth")
    if not counted.any():
        return _missing(sample, counted, when_empty)
    total = weights[counted].sum()
    value = float(weights[hit].sum() / total)
    hit_spread, miss_spread = (((weights[at] / total) ** 2).sum() for at in (hit, miss))
    hit_step, miss_step = (
        max(sample.heaviest(at % 2) for at in side) / total for side in (hits, misses)
    )
    # Were the labelled flags all right or all wrong, the other flags would seem certain too.
    doubt = 0.0
    if sample.weighted and not ((cell == _CAUGHT).any() and (cell == _FALSE_FLAG).any()):
        caught, false = (
            (at in hits) - value * (at in hits + misses) for at in (_CAUGHT, _FALSE_FLAG)
        )
        doubt = ((sample.heaviest(1) - 1) * (caught - false) / total) ** 2
    pulls = (hit - value * counted) / total
    spreads, steps = (hit_spread, miss_spread), (hit_step, miss_step)
    return _share(sample, value, pulls, counted, spreads, steps, doubt)


def _auroc(sample: Sample) -> Figure:
    """Mann and Whitney's statistic, with DeLong's placements as the pulls."""
    studies, weights = sample.studies, sample.weights
    ill, well = studies.truth == 1, studies.truth == 0
    counted = ill | well
    if why := _unseen(sample, {0, 1}):
        return _missing(sample, counted, why)
    if not (ill.any() and well.any()):
        return _missing(sample, counted, "it needs studies with and without the finding")
    # A feed often leaves the score off negative studies, so the rest are no fair sample.
    if lacking := np.isnan(studies.score[counted]).sum():
        return _missing(sample, counted, f"{lacking:,} of the labelled studies have no score")
    rank = np.unique(np.nan_to_num(studies.score), return_inverse=True)[1]
    totals = weights[ill].sum(), weights[well].sum()
    ill_at, well_at = (
        np.bincount(rank, weights * rows) / total
        for rows, total in zip((ill, well), totals, strict=True)
    )
    beats = (well_at.cumsum() - well_at / 2)[rank]
    beaten_by = (1 - ill_at.cumsum() + ill_at / 2)[rank]
    value = float(np.clip((weights * beats)[ill].sum() / totals[0], 0, 1))
    pulls = ill * (beats - value) / totals[0] + well * (beaten_by - value) / totals[1]
    # One more study on the wrong side would be out of order with about half of the others.
    wrong = max(sample.heaviest(0) / totals[0], sample.heaviest(1) / totals[1]) / 2
    right = max(sample.heaviest(1) / totals[0], sample.heaviest(0) / totals[1]) / 2
    spreads = (value * right, (1 - value) * wrong)
    rarer = ill if ill.sum() < well.sum() else well
    share = _share(sample, value, pulls, rarer, spreads, (right, wrong), 0.0)
    return replace(
        share, n=int(counted.sum()), counted_patients=np.unique(studies.patient[counted])
    )


def _share(
    sample: Sample,
    value: float,
    pulls: Floats,
    counted: Booleans,
    spreads: Pair,
    steps: Pair,
    doubt: float,
) -> Share:
    """The variance has two parts: which studies came, and which of them were labelled."""
    patients, place = sample.patients
    typical = np.bincount(sample.stratum, pulls, len(sample.sizes)) / np.maximum(sample.counts, 1)
    by_study = sample.weights * pulls - (sample.weights - 1) * typical[sample.stratum]
    influence = np.bincount(place, by_study, len(patients)).astype(float)
    # Few patients can by chance look steadier than independent studies would.
    labelled = max(influence @ influence, by_study @ by_study)
    repeats = np.bincount(place[counted], minlength=len(patients))
    together = float(repeats @ repeats / repeats.sum())
    return Share(
        value=value,
        variance=float(labelled + sample.unread @ typical**2 + doubt),
        spreads=spreads,
        steps=(steps[0] * together, steps[1] * together),
        patients=patients,
        influence=influence,
        n=int(counted.sum()),
        counted_patients=patients[repeats > 0],
        exact=sample.weighted,
    )


def _unseen(sample: Sample, flags: set[int]) -> str | None:
    if not (len(sample.studies) or sample.known_misses):
        return "no study is labelled"
    if sample.by_truth:
        return None
    if 0 in flags and sample.known_misses and sample.lacks(0):
        return "the only unflagged studies with a label are known misses"
    lacking = [("unflagged", "flagged")[flag] for flag in flags if sample.lacks(flag)]
    return f"no {' or '.join(lacking)} study has a definite label" if lacking else None


def _missing(sample: Sample, counted: Booleans, why: str) -> Estimate:
    patients = len(np.unique(sample.studies.patient[counted]))
    return Estimate(n=int(counted.sum()), patients=patients, not_estimable=why)
