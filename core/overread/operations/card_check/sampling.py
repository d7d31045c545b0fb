"""The seeded sample of labelled patients on which a card is checked."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from overread.domain.record import Integers
from overread.operations.selection import Selection
from overread_models.card import name_key

_FOR_CHOOSING = {"train", "training", "val", "valid", "validation", "dev", "tune", "tuning"}


def splits_for_choosing(selection: Selection) -> Selection:
    """The cases that no audit should report on. There may be none."""
    cases = selection.all_cases
    kept = [at for at in selection.positions if name_key(cases[at].split) in _FOR_CHOOSING]
    return replace(selection, positions=kept)


def balanced_sample(truth: Integers, patients: list[str], limit: int, seed: int) -> list[int]:
    """One study for each patient, taking each class of each finding in turn.

    So a rare finding is not missed, and any first part of the sample is balanced too.
    """
    shuffled = np.random.default_rng(seed).permutation(len(truth))
    queues: list[Iterator[int]] = [
        iter(shuffled[column[shuffled] == answer].tolist())
        for column in truth.T
        for answer in (1, 0)
    ]
    taken: dict[str, int] = {}
    while queues and len(taken) < limit:
        queue = queues.pop(0)
        study = next((at for at in queue if patients[at] not in taken), None)
        if study is not None:
            taken[patients[study]] = study
            queues.append(queue)
    return list(taken.values())
