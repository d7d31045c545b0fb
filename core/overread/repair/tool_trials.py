"""The remedies for a tool without weights. Each ends in a threshold on the tool's own scores."""

import time
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from overread.domain.change_wording import flagging_text
from overread.domain.errors import InputError
from overread.domain.repair import REMEDIES, Remedy, Trial
from overread.domain.wording import label_text
from overread.repair.remedies import best_threshold, platt_line
from overread.repair.tool_cases import ToolCases
from overread.repair.tool_changes import Weighing

WITHOUT_WEIGHTS: tuple[Remedy, ...] = ("threshold", "recalibration")
_AS_GOOD = 0.01
_FEWEST_DIGITS, _MOST_DIGITS = 3, 17
_NOTHING_TO_MOVE = "Nothing: no threshold does better than chance on the fitting cases."


def try_remedies(
    fit: ToolCases,
    select: ToolCases,
    wanted: Sequence[Remedy],
    no_probabilities: str | None,
    seed: int,
) -> list[Trial]:
    """The tool as it was comes first. `no_probabilities` says why it cannot be recalibrated."""
    excuses: dict[Remedy, str] = {
        at: "it was not asked for." for at in REMEDIES if at not in wanted
    }
    excuses |= {at: "it needs the model's weights." for at in REMEDIES if at not in WITHOUT_WEIGHTS}
    if no_probabilities:
        excuses.setdefault("recalibration", no_probabilities)
    if len(excuses) == len(REMEDIES):
        raise InputError(f"It cannot be recalibrated: {no_probabilities} Leave out --remedy.")
    by_finding = {name: fit.of_finding(name) for name in fit.finding.used()}
    trials = [_selected(Trial(remedy=None), select, seed)]
    for remedy in REMEDIES:
        if remedy in excuses:
            trials.append(Trial(remedy=remedy, not_tried=excuses[remedy]))
            continue
        began = time.monotonic()
        trial = (_new_thresholds if remedy == "threshold" else _recalibration)(by_finding)
        seconds = round(time.monotonic() - began, 1)
        trials.append(_selected(trial.model_copy(update={"seconds": seconds}), select, seed))
    return trials


def choose(trials: Sequence[Trial]) -> tuple[Remedy, str]:
    """The cheapest that is as good as the best, with the reason."""
    reached = {
        at.remedy: at.selection["new"].value or 0.0 for at in trials if at.remedy and at.selection
    }
    best = max(reached.values())
    remedy = next(name for name, value in reached.items() if value >= best - _AS_GOOD)
    if len(reached) == 1:
        return remedy, "It was the only remedy tried."
    if reached[remedy] == best:
        return remedy, "No remedy did better on the selection cases."
    return remedy, "It was the cheapest that came within a point of the best."


def _selected(trial: Trial, select: ToolCases, seed: int) -> Trial:
    weighing = Weighing(select, trial.thresholds, seed)
    balanced = weighing.changes(weighing.decisions(), "new", "")[0]
    return trial.model_copy(update={"selection": {"new": balanced.after}})


def _new_thresholds(by_finding: Mapping[str, ToolCases]) -> Trial:
    thresholds = {}
    for name, cases in by_finding.items():
        low, width = 0.0, 1.0
        if cases.score.min() < 0 or cases.score.max() > 1:
            # Into the middle of 0 to 1, where the logit is all but straight.
            width = 10 * float(np.ptp(cases.score) or 1)
            low = float(cases.score.mean()) - width / 2
        if found := best_threshold((cases.score - low) / width, cases.truth, cases.weight):
            thresholds[name] = _rounded(low + width * found, cases)
    change = f"It flags {flagging_text(thresholds)}." if thresholds else _NOTHING_TO_MOVE
    return Trial(remedy="threshold", change=change, thresholds=thresholds)


def _recalibration(by_finding: Mapping[str, ToolCases]) -> Trial:
    """A true probability gives the best balanced accuracy when flagged from the prevalence."""
    lines, thresholds, moves = {}, {}, []
    for name, cases in by_finding.items():
        line = platt_line(cases.score, cases.truth, cases.weight)
        prevalence = float(np.average(cases.truth, weights=cases.weight))
        threshold = float(expit((logit(prevalence) - line.intercept) / line.slope))
        tells = best_threshold(cases.score, cases.truth, cases.weight)
        if tells and cases.score.min() < threshold <= cases.score.max():
            lines[name], thresholds[name] = line, _rounded(threshold, cases)
            moves.append(
                f"{label_text(name)} by a slope of {line.slope:.3g} and an intercept of "
                f"{line.intercept:.3g}, flagged from a probability of {prevalence:.1%}"
            )
    change = (
        f"The logit of the score of {'; '.join(moves)}. On the tool's own scale, it flags "
        f"{flagging_text(thresholds)}."
    )
    change = change.replace(" -", " −") if lines else _NOTHING_TO_MOVE
    return Trial(remedy="recalibration", change=change, thresholds=thresholds, calibration=lines)


def _rounded(threshold: float, cases: ToolCases) -> float:
    """To as few digits as flag the same cases: what is tested must be easy to type."""
    short = (float(f"{threshold:.{at}g}") for at in range(_FEWEST_DIGITS, _MOST_DIGITS + 1))
    flagged = (cases.score >= threshold).sum()
    return next(at for at in short if (cases.score >= at).sum() == flagged)
