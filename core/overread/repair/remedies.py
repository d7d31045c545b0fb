"""The two remedies that need nothing but scores and labels.

`scores` are cases x the card's labels, as the card gives them now, and `truth` is cases x its
findings. A case's weight is how many it stands for; only the ratios of the weights matter.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from overread.domain.calibration import logit
from overread.domain.record import Floats, Integers
from overread.domain.scores import UNKNOWN, finding_scores
from overread_models.card import Calibration, ModelCard

_TIE = 1e-9
_SATURATED = 16.0
"""Beyond this logit a score in single precision is 1, so distances there mean nothing."""
_LEAST_SLOPE = 1e-3


def fit_thresholds(
    card: ModelCard, scores: Floats, truth: Integers, weights: Floats
) -> dict[str, float]:
    """For every finding. One that lacks a class, or that no threshold tells, keeps its own."""
    if card.task == "multiclass":
        return {}
    found = {name: best_threshold(*cases) for name, cases in _usable(card, scores, truth, weights)}
    return {name: found.get(name) or card.threshold(name) for name in card.findings}


def fit_calibration(
    card: ModelCard, scores: Floats, truth: Integers, weights: Floats
) -> dict[str, Calibration]:
    """To put in place of the card's own, which it includes."""
    if card.task == "multiclass":
        found = _class_lines(card, scores, truth, weights)
    else:
        found = {name: platt_line(*cases) for name, cases in _usable(card, scores, truth, weights)}
    return card.calibration | {
        name: _composed(card.calibration.get(name, Calibration()), line)
        for name, line in found.items()
    }


def best_threshold(scores: Floats, truth: Integers, weights: Floats) -> float | None:
    """The middle of the gap between two scores in which balanced accuracy is highest.

    Of several such gaps it takes the middle one. None if no threshold beats chance.
    """
    levels, place = np.unique(scores.astype(float), return_inverse=True)
    well, ill = (np.bincount(place, weights * (truth == at)).cumsum() for at in (0, 1))
    below, above = levels[:-1], levels[1:]
    middles = expit(np.clip(logit(np.stack([below, above])), -_SATURATED, _SATURATED).mean(axis=0))
    middles = np.where((below < middles) & (middles < above), middles, (below + above) / 2)
    possible = (below < middles) & (middles < 1)
    youden = (well / well[-1] - ill / ill[-1])[:-1] * possible
    if youden.max(initial=0) <= _TIE:
        return None
    best = middles[youden >= youden.max() - _TIE]
    return float(best[len(best) // 2])


def platt_line(scores: Floats, truth: Integers, weights: Floats) -> Calibration:
    """Of one finding, from cases with and without it."""
    logits = logit(scores.astype(float))
    slope, intercepts = _fit(np.stack([np.zeros_like(logits), logits], axis=1), truth, weights)
    return Calibration(slope=slope, intercept=float(intercepts[1] - intercepts[0]))


def _usable(
    card: ModelCard, scores: Floats, truth: Integers, weights: Floats
) -> Iterator[tuple[str, tuple[Floats, Integers, Floats]]]:
    """The findings that have both classes, each with its labelled cases."""
    for name, own, known in zip(
        card.findings, finding_scores(card, scores).T, truth.T, strict=True
    ):
        rows = (known != UNKNOWN) & (weights > 0) & np.isfinite(own)
        if len(np.unique(known[rows])) == 2:
            yield name, (own[rows], known[rows], weights[rows])


def _class_lines(
    card: ModelCard, scores: Floats, truth: Integers, weights: Floats
) -> dict[str, Calibration]:
    """A class without cases shares the temperature, and is made neither more nor less likely."""
    rows = ((truth == 1).sum(axis=1) == 1) & (weights > 0) & np.isfinite(scores).all(axis=1)
    seen, classes = np.unique(truth[rows].argmax(axis=1), return_inverse=True)
    if len(seen) < 2:
        return {}
    logs = np.log(np.maximum(scores[rows][:, seen].astype(float), np.finfo(float).tiny))
    slope, found = _fit(logs, classes, weights[rows])
    intercepts = np.zeros(len(card.labels))
    intercepts[seen] = found - found.mean()
    return {
        name: Calibration(slope=slope, intercept=float(intercept))
        for name, intercept in zip(card.labels, intercepts, strict=True)
    }


def _fit(logs: Floats, classes: Integers, weights: Floats) -> tuple[float, Floats]:
    """The slope and intercepts with which softmax(slope * logs + intercepts) fits best.

    The targets are Platt's: as if each class had one more case of every class. So classes that
    the scores part completely still give a finite slope.
    """
    kinds = logs.shape[1]
    own = np.bincount(classes)[classes, None]
    targets = (own * np.eye(kinds)[classes] + 1) / (own + kinds)
    shares = (weights / weights.sum())[:, None]
    # Centred and scaled, since scores may be bunched together or far out on the logit scale.
    logs = logs - logs.mean(axis=1, keepdims=True)
    centre = (shares * logs).sum(axis=0)
    spread = float(np.sqrt((shares * (logs - centre) ** 2).sum()))
    spread = spread if spread > _TIE else 1.0
    scaled = (logs - centre) / spread

    def loss(line: Floats) -> tuple[float, Floats]:
        fitted = log_softmax(line[0] * scaled + line[1:], axis=1)
        errors = shares * (np.exp(fitted) - targets)
        gradient = np.r_[(errors * scaled).sum(), errors.sum(axis=0)]
        return float(-(shares * targets * fitted).sum()), gradient

    line = minimize(
        loss,
        np.r_[1.0, np.zeros(kinds)],
        jac=True,
        method="L-BFGS-B",
        bounds=[(_LEAST_SLOPE * spread, None)] + [(None, None)] * kinds,
        options={"ftol": 1e-14, "gtol": 1e-9},
    ).x
    slope = float(line[0] / spread)
    return slope, np.asarray(line[1:] - slope * centre)


def _composed(first: Calibration, second: Calibration) -> Calibration:
    return Calibration(
        slope=second.slope * first.slope,
        intercept=second.slope * first.intercept + second.intercept,
    )
