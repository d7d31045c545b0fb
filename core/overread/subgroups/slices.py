"""The slices that are searched: single groups, runs of bands, and pairs of them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from overread.domain.record import Booleans
from overread.domain.strata import NOT_STATED
from overread.domain.subgroups import FEWEST_PATIENTS, RARE, Factor, group_text

MOST_PAIRED = 10


@dataclass(frozen=True, eq=False)
class Part:
    factor: str
    group: str
    members: Booleans


Candidate = tuple[Part, ...]


def members_of(candidate: Candidate) -> Booleans:
    return np.asarray(candidate[0].members & candidate[-1].members)


def description(candidate: Candidate) -> str:
    return " and ".join(group_text(part.factor, part.group) for part in candidate)


def candidates(factors: Sequence[Factor]) -> list[Candidate]:
    """Simplest first. Of those with the same studies, only the first is kept."""
    parts = [_parts(factor) for factor in factors if factor.searched]
    stated = [[part for part in each if part.group != NOT_STATED] for each in parts[:MOST_PAIRED]]
    singles = [(part,) for each in parts for part in each]
    pairs = (pair for one, other in combinations(stated, 2) for pair in product(one, other))
    distinct: dict[bytes, Candidate] = {}
    for candidate in (*singles, *pairs):
        if (members := members_of(candidate)).sum() >= FEWEST_PATIENTS:
            distinct.setdefault(hashlib.sha256(np.packbits(members).tobytes()).digest(), candidate)
    return list(distinct.values())


def _parts(factor: Factor) -> list[Part]:
    alone = ((group, (code,)) for code, group in enumerate(factor.groups.values) if group != RARE)
    return [
        Part(factor.name, group, np.isin(factor.groups.codes, codes))
        for group, codes in (*alone, *factor.spans)
    ]
