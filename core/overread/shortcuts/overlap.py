"""Images that occur twice, and patients who are in two splits."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np

from overread.domain.cases import Case
from overread.domain.record import Floats
from overread.domain.scores import UNKNOWN
from overread.domain.shortcuts import Copies, Overlap
from overread.domain.traits import FINGERPRINT
from overread.shortcuts.copies import linked, near_pairs

_LISTED = 100

Group = tuple[Copies, list[Case]]


def find_copies(
    cases: Sequence[Case],
    concerned: Collection[str],
    traits: Mapping[str, Floats],
    labels: Mapping[str, Sequence[int]],
) -> list[Group]:
    """The groups that hold one of the concerned files, gravest first. `labels` is by file."""
    by_hash = defaultdict(list)
    for position, case in enumerate(cases):
        by_hash[case.image.sha256].append(position)
    pairs = {pair for positions in by_hash.values() for pair in pairwise(positions)}
    if seen := [image for image in by_hash if image in traits]:
        prints = np.array([traits[image][FINGERPRINT] for image in seen], np.float32)
        pairs |= {(by_hash[seen[a]][0], by_hash[seen[b]][0]) for a, b in near_pairs(prints)}
    groups = [
        (_described(members, labels), members)
        for members in ([cases[at] for at in group] for group in linked(pairs))
        # A study counts once, however many times it holds a picture.
        if len({(at.study, at.split) for at in members}) > 1
        and any(at.file in concerned for at in members)
    ]
    return sorted(groups, key=lambda at: (len(at[0].splits) < 2, not at[0].labels_conflict))


def shared_patients(cases: Sequence[Case], concerned: Collection[str]) -> list[list[Case]] | None:
    """For each who has a concerned file, their images. None if there is no telling."""
    placed = [case for case in cases if case.patient_known and case.split]
    if len(_splits(placed)) < 2:
        return None
    by_patient = defaultdict(list)
    for case in placed:
        by_patient[case.patient].append(case)
    return [
        own
        for own in by_patient.values()
        if len(_splits(own)) > 1 and any(case.file in concerned for case in own)
    ]


def summarise_overlap(
    cases: Sequence[Case],
    concerned: Collection[str],
    traits: Mapping[str, Floats],
    groups: Sequence[Group],
    shared: Sequence[Sequence[Case]] | None,
) -> Overlap:
    copies = [each for each, _ in groups]
    theirs = [case for own in shared or () for case in own]
    return Overlap(
        images=len(cases),
        compared=sum(
            case.image.sha256 in traits and bool(traits[case.image.sha256][FINGERPRINT].any())
            for case in cases
        ),
        exact_groups=sum(each.exact for each in copies),
        near_groups=sum(not each.exact for each in copies),
        conflicting_groups=sum(each.labels_conflict for each in copies),
        groups_across_splits=sum(len(each.splits) > 1 for each in copies),
        copies=tuple(copies[:_LISTED]),
        patients=len({at.patient for at in cases if at.patient_known and at.file in concerned}),
        shared_patients=None if shared is None else len(shared),
        shared_images=sum(case.file in concerned for case in theirs),
        shared_splits=_splits(theirs),
    )


def _described(members: list[Case], labels: Mapping[str, Sequence[int]]) -> Copies:
    answers = zip(*(labels[case.file] for case in members if case.file in labels), strict=True)
    return Copies(
        cases=tuple(case.pseudonym for case in members),
        exact=len({case.image.sha256 for case in members}) == 1,
        splits=_splits(members),
        labels_conflict=any(len(set(each) - {UNKNOWN}) > 1 for each in answers),
    )


def _splits(cases: Sequence[Case]) -> tuple[str, ...]:
    return tuple(sorted({case.split.casefold() for case in cases} - {""}))
