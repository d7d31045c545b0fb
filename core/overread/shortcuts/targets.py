"""The labels that a trait might give away, each turned so that 1 means disease."""

from dataclasses import dataclass

import numpy as np

from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import UNKNOWN, finding_scores, flags
from overread_models.card import ModelCard, means_no_finding

_NEARLY_SURE = 1e-12


@dataclass(frozen=True, eq=False)
class Target:
    label: str | None
    """None for any finding."""
    truth: Integers
    scores: Floats | None = None
    flagged: Booleans | None = None


def margins(card: ModelCard, scores: Floats) -> Floats:
    """For each finding, the log odds by which a score is past its threshold or its rival."""
    sure = np.clip(scores, _NEARLY_SURE, 1 - _NEARLY_SURE)
    if card.task == "multiclass":
        second, first = np.moveaxis(np.sort(sure, axis=-1)[..., -2:, None], -2, 0)
        return np.asarray(np.log(sure / np.where(sure == first, second, first)))
    own, bar = finding_scores(card, sure), np.array([card.threshold(at) for at in card.findings])
    return np.asarray(np.log(own / (1 - own) * (1 - bar) / bar))


def card_targets(card: ModelCard, truth: Integers, scores: Floats) -> list[Target]:
    past, called = margins(card, scores), flags(card, scores)
    targets = [
        Target(name, truth[:, at], past[:, at], called[:, at])
        for at, name in enumerate(card.findings)
    ]
    return with_any_finding(targets, several=card.task == "multilabel")


def with_any_finding(targets: list[Target], *, several: bool) -> list[Target]:
    """Any finding comes first. `several`: a study may have more than one of the labels."""
    targets = [at for at in targets if (at.truth != UNKNOWN).any()]
    normal = [at for at in targets if means_no_finding(at.label or "")]
    findings = [at for at in targets if at not in normal]
    if normal:
        return findings if len(findings) == 1 else [_opposite(normal[0]), *findings]
    if not several or len(findings) < 2:
        return findings
    truth = np.array([at.truth for at in findings])
    anything = np.where((truth == 1).any(axis=0), 1, truth.min(axis=0))
    scores = [at.scores for at in findings if at.scores is not None]
    called = [at.flagged for at in findings if at.flagged is not None]
    model = (np.max(scores, axis=0), np.any(called, axis=0)) if scores else ()
    return [Target(None, anything, *model), *findings]


def _opposite(target: Target) -> Target:
    truth = np.where(target.truth == UNKNOWN, UNKNOWN, 1 - target.truth)
    if target.scores is None or target.flagged is None:
        return Target(None, truth)
    return Target(None, truth, -target.scores, ~target.flagged)
