"""Applying a card's calibration to scores."""

import numpy as np

from overread.domain.record import Floats
from overread_models.card import Calibration, ModelCard

_NEAREST_TO_CERTAIN = 1e-15


def logit(scores: Floats) -> Floats:
    bounded = np.clip(scores, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    return np.asarray(np.log(bounded) - np.log1p(-bounded))


def recalibrated(scores: Floats, line: Calibration) -> Floats:
    """Of one finding."""
    return np.asarray(np.exp(-np.logaddexp(0, -line.slope * logit(scores) - line.intercept)))


def calibrated(card: ModelCard, scores: Floats) -> Floats:
    """Cases x the card's labels."""
    if not card.calibration:
        return scores
    if card.task == "multiclass":
        lines = [card.calibration.get(label, Calibration()) for label in card.labels]
        logs = np.log(np.maximum(scores, np.finfo(float).tiny))
        moved = logs * [at.slope for at in lines] + [at.intercept for at in lines]
        return np.asarray(np.exp(moved - np.logaddexp.reduce(moved, axis=-1, keepdims=True)))
    result = scores.copy()
    for finding, line in card.calibration.items():
        column = card.labels.index(finding)
        result[..., column] = recalibrated(scores[..., column], line)
        if card.task == "binary" and len(card.labels) == 2:
            result[..., 1 - column] = 1 - result[..., column]
    return result
