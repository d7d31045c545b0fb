"""Changes to a model's card, which leave its weights alone."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from overread.domain.calibration import calibrated, logit
from overread.domain.lessons import Answers
from overread.domain.record import Floats, Integers
from overread.domain.scores import finding_scores
from overread.domain.training import Population
from overread.repair.choice import AS_GOOD, Attempt
from overread.repair.remedies import fit_calibration, fit_thresholds
from overread.repair.trial_wording import calibration_text, rise_text, threshold_text
from overread_models.card import Calibration, ModelCard, means_no_finding

_Answered = Mapping[Population, Answers]
_MOST_RISE = 1.0


def with_new_thresholds(card: ModelCard, fitting: _Answered, selection: _Answered) -> Attempt:
    thresholds = fit_thresholds(card, *_pooled(fitting))
    changed = card.model_copy(update={"thresholds": card.thresholds | thresholds})
    before = {name: card.threshold(name) for name in thresholds}
    return Attempt(changed, selection, threshold_text(before, thresholds), thresholds=thresholds)


def with_new_calibration(card: ModelCard, fitting: _Answered, selection: _Answered) -> Attempt:
    lines = fit_calibration(card, *_pooled(fitting))
    return _recalibrated(Attempt(card, selection, ""), lines, calibration_text(lines))


def with_old_sensitivity(attempt: Attempt, before: Answers) -> Attempt:
    """Raises a fine-tuned model's scores a little, if it then misses no more of the old selection
    cases than the original did, and at next to no cost."""
    card = attempt.card
    if card.task == "multiclass":
        return attempt
    rises = {
        name: _rise_needed(card, name, before, attempt.answers["old"]) for name in card.findings
    }
    lines = {}
    for name, rise in rises.items():
        if rise:
            own = card.calibration.get(name, Calibration())
            lines[name] = Calibration(slope=own.slope, intercept=own.intercept + rise)
    if not lines:
        return attempt
    raised = _recalibrated(attempt, lines, f"{attempt.change} {rise_text(rises)}")
    old = [each.answers["old"].balanced_accuracy(each.card) for each in (attempt, raised)]
    is_cheap = old[1] >= old[0] and raised.accuracy >= attempt.accuracy - AS_GOOD
    return raised if is_cheap else attempt


def _rise_needed(card: ModelCard, finding: str, before: Answers, after: Answers) -> float:
    """On the logit scale."""
    column, bar = card.findings.index(finding), logit(np.array(card.threshold(finding)))
    original, margins = (
        np.sort(logit(finding_scores(card, at.scores)[at.truth[:, column] == 1, column]) - bar)
        for at in (before, after)
    )
    allowed = int((original < 0).sum())
    if means_no_finding(finding) or (margins < 0).sum() <= allowed:
        return 0.0
    # Midway between the last case that may be missed and the first that may not.
    return round(
        min(_MOST_RISE, -float(margins[max(allowed - 1, 0) : allowed + 1].mean()) + 0.01), 2
    )


def _recalibrated(attempt: Attempt, lines: dict[str, Calibration], change: str) -> Attempt:
    card = attempt.card
    # The scores have been through the card's own calibration already.
    further = {at: _after(card.calibration.get(at, Calibration()), lines[at]) for at in lines}
    step = card.model_copy(update={"calibration": further})
    answers = {
        name: replace(own, scores=calibrated(step, own.scores))
        for name, own in attempt.answers.items()
    }
    changed = card.model_copy(update={"calibration": card.calibration | lines})
    return Attempt(changed, answers, change, calibration=lines)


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
