"""Dealing patients out to parts. The same cases always fall alike: no seed plays a part."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from overread.domain.cases import Case
from overread.domain.record import Integers

_PICTURE_SUFFIX = re.compile(r"\.(png|jpe?g|tiff?|bmp|dcm|nii(\.gz)?)$", re.IGNORECASE)


@dataclass(frozen=True)
class Group:
    """Cases that must stay together: one patient's, and those of any who share an image."""

    positions: tuple[int, ...]
    studies: int
    stratum: int
    lot: bytes


def plain_name(case: Case) -> str:
    """What an altered copy of the image keeps, even in another format."""
    return _PICTURE_SUFFIX.sub("", case.file)


def groups_of(cases: Sequence[Case], truth: Integers, positions: Sequence[int]) -> list[Group]:
    """In the order of their lots. A group's stratum is the rarest finding that it has."""
    frequency = (truth[list(positions)] == 1).sum(axis=0)
    groups = []
    for members in _linked(cases, positions):
        present = np.flatnonzero((truth[members] == 1).any(axis=0))
        stratum = int(present[frequency[present].argmin()]) if len(present) else -1
        own = [cases[at] for at in members]
        name = min(case.patient if case.patient_known else plain_name(case) for case in own)
        lot = hashlib.sha256(name.encode(errors="replace")).digest()
        groups.append(Group(tuple(members), len({case.study for case in own}), stratum, lot))
    return sorted(groups, key=lambda group: group.lot)


def carve(groups: Sequence[Group], share: float) -> tuple[list[Group], list[Group]]:
    """About that share of each stratum's studies, and the rest. Both get some, if it can be."""
    carved, rest = [], []
    for stratum in _strata(groups):
        wanted, taken = share * studies_in(stratum), 0
        for group in stratum[:-1]:
            if taken == 0 or taken + group.studies / 2 <= wanted:
                taken += group.studies
                carved.append(group)
            else:
                rest.append(group)
        rest.append(stratum[-1])
    return carved, rest


def at_most(groups: Sequence[Group], studies: int) -> tuple[list[Group], list[Group]]:
    """No more than that many studies, with the strata in proportion, and the rest."""
    turns = [
        (rank / len(stratum), group.lot, group)
        for stratum in _strata(groups)
        for rank, group in enumerate(stratum)
    ]
    kept, rest = [], []
    for _, _, group in sorted(turns, key=lambda turn: turn[:2]):
        if group.studies <= studies:
            studies -= group.studies
            kept.append(group)
        else:
            rest.append(group)
    return kept, rest


def studies_in(groups: Iterable[Group]) -> int:
    return sum(group.studies for group in groups)


def positions_in(groups: Iterable[Group]) -> list[int]:
    return sorted(at for group in groups for at in group.positions)


def _strata(groups: Sequence[Group]) -> list[list[Group]]:
    strata = defaultdict(list)
    for group in groups:
        strata[group.stratum].append(group)
    return list(strata.values())


def _linked(cases: Sequence[Case], positions: Sequence[int]) -> list[list[int]]:
    leaders = {cases[at].patient: cases[at].patient for at in positions}

    def leader(patient: str) -> str:
        while leaders[patient] != patient:
            patient = leaders[patient]
        return patient

    owners: dict[str, str] = {}
    for case in (cases[at] for at in positions):
        owner = owners.setdefault(case.image.sha256, case.patient)
        leaders[leader(case.patient)] = leader(owner)
    members = defaultdict(list)
    for at in positions:
        members[leader(cases[at].patient)].append(at)
    return list(members.values())
