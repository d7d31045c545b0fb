"""Counting the images of one study as one case."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from overread.domain.cases import Case, Excluded
from overread.domain.errors import InputError
from overread.domain.pooling import pool_labels, pool_scores
from overread.domain.scores import NO_SLICE, UNKNOWN, Reference, Scores
from overread.domain.wording import count
from overread.imaging.faults import NOT_FOR_THE_MODEL
from overread.operations.score_gathering import Gathered
from overread.operations.selection import Selection
from overread_models.card import ModelCard

Studies = list[list[int]]
"""For each study, the positions of its cases."""


def group_studies(cases: Sequence[Case], *, per_image: bool = False) -> Studies:
    studies = defaultdict(list)
    for position, case in enumerate(cases):
        studies[case.file if per_image else case.study].append(position)
    return list(studies.values())


def broken_studies(asked: Selection, faults: Mapping[str, str]) -> set[str]:
    """Those that have lost an image, which may have held the finding. `faults` are by file."""
    lost = {file for file, reason in faults.items() if reason not in NOT_FOR_THE_MODEL}
    return {at.study for at in asked.cases if at.file in lost or at.image.study_incomplete}


def whole_studies(asked: Selection, gathered: Gathered) -> Gathered:
    broken = broken_studies(asked, {each.file: each.reason for each in gathered.unreadable})
    cases, scores = gathered.selection.cases, gathered.scores
    kept = [at for at, case in enumerate(cases) if case.study not in broken]
    if len(kept) == len(cases):
        return gathered
    if not kept:
        first = (gathered.unreadable or asked.dataset.refused)[0]
        raise InputError(
            f"No study of '{asked.dataset.name}' can be read whole. The first fault is in "
            f"{first.file}: {first.reason}. Replace or remove such files, and add the studies anew."
        )
    reason = "another image of its study cannot be read"
    dropped = [Excluded(file=case.file, reason=reason) for case in cases if case.study in broken]
    return replace(
        gathered,
        selection=gathered.selection.without({each.file for each in dropped}),
        scores=replace(
            scores,
            images=tuple(scores.images[at] for at in kept),
            values=scores.values[:, kept],
            deciding=None if scores.deciding is None else scores.deciding[:, kept],
            used=None if scores.used is None else scores.used[:, kept],
        ),
        unreadable=(*gathered.unreadable, *dropped),
    )


def study_scores(card: ModelCard, scores: Scores, studies: Studies) -> Scores:
    if len(studies) == len(scores.images):
        return scores
    conditions, _, labels = scores.values.shape
    values = np.empty((conditions, len(studies), labels))
    deciding = np.full((*values.shape, 2), NO_SLICE, dtype=np.int32)
    every = np.arange(conditions)[:, None]
    for study, members in enumerate(studies):
        values[:, study], rows = pool_scores(card, scores.values[:, members], card.pooling.study)
        deciding[:, study, :, 0] = chosen = np.array(members)[rows]
        if scores.deciding is not None:
            deciding[:, study] = scores.deciding[every, chosen, np.arange(labels)]
    first = [members[0] for members in studies]
    return Scores(
        tuple(scores.images[at] for at in first),
        scores.conditions,
        values,
        scores.members or scores.images,
        deciding,
        None if scores.used is None else scores.used[:, first],
    )


def study_reference(
    card: ModelCard, reference: Reference | None, studies: Studies
) -> Reference | None:
    if reference is None or len(studies) == len(reference.values):
        return reference
    rows = [reference.values[members] for members in studies]
    mixed = sum(bool(((each == 1).any(axis=0) & (each == 0).any(axis=0)).any()) for each in rows)
    partly = sum(0 < (each == UNKNOWN).all(axis=1).sum() < len(each) for each in rows)
    notes = list(reference.notes)
    if mixed:
        notes.append(
            f"The images of {count(mixed, 'study')} have different labels. A study has a finding "
            "if any of its images has."
        )
    if partly:
        notes.append(
            f"Only some images of {count(partly, 'study')} are labelled. Their label stands for "
            "the whole study."
        )
    values = np.array([pool_labels(card, each) for each in rows])
    pooled = replace(reference, values=values, notes=tuple(notes))
    return pooled if pooled.labelled else None
