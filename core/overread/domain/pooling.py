"""From slices to a volume, and from images to a study: scores and labels alike."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from overread.domain.record import Floats, Integers
from overread.domain.scores import UNKNOWN
from overread_models.card import ModelCard, Pooling, means_no_finding


def chosen_slices(pooling: Pooling, count: int, positions: Sequence[float] = ()) -> list[int]:
    """The slices nearest the centres of equal slabs, by millimetres where they are known."""
    wanted = {"all": count, "middle": 1}.get(str(pooling.slices)) or int(pooling.slices)
    if wanted >= count:
        return list(range(count))
    depths = np.asarray(positions) if positions else np.arange(count)
    centres = depths[0] + (np.arange(wanted) + 0.5) / wanted * (depths[-1] - depths[0])
    # Of two slices that are equally near, take the later, as count // 2 does.
    distances = np.abs(depths - centres[:, None] - 1e-3)
    return sorted(set(distances.argmin(axis=1).tolist()))


def input_count(card: ModelCard, count: int, positions: Sequence[float] = ()) -> int:
    """The forward passes that one case takes."""
    return 1 if card.input.depth else len(chosen_slices(card.pooling, count, positions))


def pool_scores(
    card: ModelCard, scores: Floats, rule: Literal["max", "mean"]
) -> tuple[Floats, Integers]:
    """From images x labels: one score for each label, and the image that speaks most for it.

    Any axes before those two are kept.
    """
    rows = _most_suspicious(card, scores)
    if rule == "mean":
        return scores.mean(axis=-2), rows
    return np.take_along_axis(scores, rows[..., None, :], axis=-2)[..., 0, :], rows


def _most_suspicious(card: ModelCard, scores: Floats) -> Integers:
    normal = np.array([means_no_finding(label) for label in card.labels])
    suspicion = np.where(normal, -scores, scores)
    if card.task == "multilabel":
        return np.asarray(suspicion.argmax(axis=-2))
    # One image gives all the scores, so that they still add up to one.
    if card.task == "binary":
        lead = suspicion[..., card.labels.index(card.findings[0])]
    else:
        lead = (scores * ~normal).max(axis=-1) - (scores * normal).max(axis=-1)
    return np.repeat(lead.argmax(axis=-1, keepdims=True), len(card.labels), axis=-1)


def pool_labels(card: ModelCard, labels: Integers) -> Integers:
    """From images x findings: a study has a finding if any of its labelled images has."""
    labels = labels[(labels != UNKNOWN).any(axis=1)]
    unknown = np.full(len(card.findings), UNKNOWN, dtype=np.int8)
    if not len(labels):
        return unknown
    deciding = np.array([int(not means_no_finding(name)) for name in card.findings])
    otherwise = np.where((labels == UNKNOWN).any(axis=0), UNKNOWN, 1 - deciding)
    pooled = np.where((labels == deciding).any(axis=0), deciding, otherwise).astype(np.int8)
    return unknown if card.task == "multiclass" and (pooled == 1).sum() != 1 else pooled


def pooling_text(card: ModelCard, *, volumes: bool, studies: bool) -> str:
    pooling = card.pooling
    words = {"max": "the most suspicious", "mean": "the mean"}
    slices = {"all": "all its slices", "middle": ""}.get(
        str(pooling.slices), f"{pooling.slices} evenly spaced slices"
    )
    rules = []
    if volumes and card.input.depth:
        rules.append(f"A volume is scored whole, resampled to {card.input.depth} slices.")
    elif volumes:
        score = f"{words[pooling.volume]} score of {slices}"
        rules.append(f"A volume takes {score if slices else 'the score of its middle slice'}.")
    if studies:
        rules.append(f"A study takes {words[pooling.study]} score of its images.")
    return " ".join(rules)
