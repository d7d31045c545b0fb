"""Whether a trait alone tells the label, and whether a model's score goes with it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.record import Booleans, Integers
from overread.domain.scores import UNKNOWN
from overread.domain.shortcuts import FOLLOWING_ALPHA, TRAITS_ALPHA, Following, TraitCheck
from overread.domain.traits import ZONES
from overread.shortcuts import association
from overread.shortcuts.clues import Clue
from overread.shortcuts.targets import Target

LEAST_AUROC = 0.60
LEAST_CATEGORY_AUROC = 0.55
"""A category that is ten points commoner in one class."""


def check_traits(
    clues: Iterable[Clue], targets: Sequence[Target], patients: Integers, seed: int
) -> list[TraitCheck]:
    ranked = [each for clue in clues if (each := _ranked(clue))]
    if not ranked:
        return []
    checked = [
        (*_check(clue, target, patients, seed, _alpha(target, targets) / len(ranked)), target)
        for target in targets
        for clue in ranked
    ]
    predicting = sum(check.verdict == "predicts" for check, _, _ in checked)
    alpha = FOLLOWING_ALPHA / max(1, predicting)
    return [
        check.model_copy(update={"following": _following(pointing, target, patients, alpha)})
        if pointing is not None and (check.verdict == "predicts" or target is targets[0])
        else check
        for check, pointing, target in checked
    ]


def _alpha(target: Target, targets: Sequence[Target]) -> float:
    """Any finding has half, so that a long list of findings does not hide what they share."""
    if targets[0].label is not None or len(targets) == 1:
        return TRAITS_ALPHA / len(targets)
    return TRAITS_ALPHA / 2 / (1 if target.label is None else len(targets) - 1)


def _ranked(clue: Clue) -> Clue | None:
    """None if it is the same in every study."""
    known = ~np.isnan(clue.columns).any(axis=1)
    if not known.any() or not np.ptp(clue.columns[known], axis=0).any():
        return None
    columns = np.full(clue.columns.shape, np.nan)
    columns[known] = np.apply_along_axis(association.ranks, 0, clue.columns[known])
    return replace(clue, columns=columns)


def _check(
    clue: Clue, target: Target, everyone: Integers, seed: int, alpha: float
) -> tuple[TraitCheck, Integers | None]:
    """With, for each study, whether its trait points to the finding: 1, 0 or UNKNOWN."""
    used = (target.truth != UNKNOWN) & ~np.isnan(clue.columns[:, 0])
    columns, present, patients = clue.columns[used], target.truth[used] == 1, everyone[used]
    named: dict[str, Any] = {"trait": clue.name, "title": clue.title, "story": clue.story}
    auroc = association.auroc(columns[:, 0], present, patients)
    if auroc.value is None:
        return TraitCheck(**named, label=target.label, auroc=auroc, verdict="too_few"), None
    # Fitted values are not independent of each other, so the test is of the best single column.
    z = association.z_scores(columns, present, patients)
    best = int(np.abs(z).argmax())
    p_value = min(1.0, 2 * len(z) * association.upper_tail(abs(z[best])))
    lower = bool(z[best] < 0)
    if fitted := len(z) > 1:
        values = association.cross_validated(columns, present, patients, seed)
        auroc = association.auroc(values, present, patients, fitted=True)
    elif lower:
        auroc = association.mapped(auroc, -1, 1)
    pointing = np.full(len(used), UNKNOWN)
    pointing[used] = such = association.best_cut(columns[:, best] * (-1 if lower else 1), present)
    bar = LEAST_CATEGORY_AUROC if clue.categorical else LEAST_AUROC
    check = TraitCheck(
        **named,
        label=target.label,
        auroc=auroc,
        fitted=fitted,
        p_value=p_value,
        verdict=_verdict(auroc, bar, significant=p_value < alpha),
        pointing=clue.words[best][lower],
        share_with=float(such[present].mean()),
        share_without=float(such[~present].mean()),
        zone=ZONES[best] if clue.story == "marks" else None,
    )
    return check, pointing


def _verdict(
    auroc: Estimate, bar: float, *, significant: bool
) -> Literal["predicts", "weak", "clear", "too_few"]:
    if significant:
        return "predicts" if (auroc.value or 0) >= bar else "weak"
    return "clear" if (auroc.high or 1) < bar else "too_few"


def _following(
    pointing: Integers, target: Target, patients: Integers, alpha: float
) -> Following | None:
    scores, flagged = target.scores, target.flagged
    if scores is None or flagged is None:
        return None
    well, ill = ((target.truth == kind) & (pointing != UNKNOWN) for kind in (0, 1))
    such: Booleans = pointing == 1
    by_score = [association.auroc(scores[at], such[at], patients[at]) for at in (well, ill)]
    by_flag = [association.gap(flagged[at], such[at], patients[at]) for at in (well, ill)]
    verdict: Literal["follows", "not_shown", "too_few"] = "too_few"
    # Only those without the finding can decide: in the others, graver disease may rightly
    # raise the trait and the score together.
    if by_score[0].value is not None:
        order = association.ranks(scores[well])[:, None]
        z = float(association.z_scores(order, such[well], patients[well])[0])
        follows = association.upper_tail(z) < alpha and by_score[0].value >= LEAST_AUROC
        verdict = "follows" if follows else "not_shown"
    return Following(
        score_auroc_without=by_score[0],
        score_auroc_with=by_score[1],
        extra_flags_without=by_flag[0],
        extra_flags_with=by_flag[1],
        verdict=verdict,
    )
