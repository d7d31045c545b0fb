"""The two remedies that change a model's card and leave its weights alone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from overread.domain.calibration import calibrated
from overread.domain.lessons import Answers
from overread.domain.record import Floats, Integers
from overread.domain.training import Population
from overread.repair.choice import Attempt
from overread.repair.remedies import fit_calibration, fit_thresholds
from overread.repair.trial_wording import calibration_text, threshold_text
from overread_models.card import Calibration, ModelCard

_Answered = Mapping[Population, Answers]


def with_new_thresholds(card: ModelCard, fitting: _Answered, selection: _Answered) -> Attempt:
    thresholds = fit_thresholds(card, *_pooled(fitting))
    changed = card.model_copy(update={"thresholds": card.thresholds | thresholds})
    before = {name: card.threshold(name) for name in thresholds}
    return Attempt(changed, selection, threshold_text(before, thresholds), thresholds=thresholds)


def with_new_calibration(card: ModelCard, fitting: _Answered, selection: _Answered) -> Attempt:
    lines = fit_calibration(card, *_pooled(fitting))
    changed = card.model_copy(update={"calibration": card.calibration | lines})
    # The scores have been through the card's own calibration already.
    further = {at: _after(card.calibration.get(at, Calibration()), lines[at]) for at in lines}
    step = card.model_copy(update={"calibration": further})
    answers = {
        at: replace(own, scores=calibrated(step, own.scores)) for at, own in selection.items()
    }
    return Attempt(changed, answers, calibration_text(lines), calibration=lines)


def _after(first: Calibration, whole: Calibration) -> Calibration:
    slope = whole.slope / first.slope
    return Calibration(slope=slope, intercept=whole.intercept - slope * first.intercept)


def _pooled(answers: _Answered) -> tuple[Floats, Integers, Floats]:
    """Each population weighs alike, however many studies it has."""
    sets = list(answers.values())
    weights = np.concatenate([each.stands_for / each.stands_for.sum() for each in sets])
    scores, truth = (
        np.concatenate([getattr(at, name) for at in sets]) for name in ("scores", "truth")
    )
    return scores, truth, weights / weights.mean()
