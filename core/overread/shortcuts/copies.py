"""Finding images that are copies of one another, from their fingerprints."""

from collections.abc import Iterator

import numpy as np

from overread.domain.record import Floats, Integers

LEAST_LIKENESS = 0.90
LEAST_AMONG_LOOKALIKES = 0.99
_LOOKALIKE = 0.65
_COMPARED_AT_ONCE = 1024
_EXAMINED_AT_ONCE = 128
_ROUNDS = 10
_NEIGHBOUR = 8
_TIMES_NEARER = 5


def near_pairs(fingerprints: Floats) -> set[tuple[int, int]]:
    """Pairs of rows that are alike, and far more so than either is like the other images."""
    usable = np.flatnonzero(fingerprints.any(axis=1))
    generator = np.random.default_rng(0)
    suspected = np.zeros(len(fingerprints), bool)
    for _ in range(_ROUNDS if len(usable) > _COMPARED_AT_ONCE else 1):
        for rows in _batches(fingerprints, usable, generator):
            prints = fingerprints[rows]
            suspected[rows] |= (prints @ prints.T >= LEAST_LIKENESS).sum(axis=1) > 1
    suspects = np.flatnonzero(suspected)
    claims = {
        (int(row), other)
        for rows in np.array_split(suspects, len(suspects) // _EXAMINED_AT_ONCE + 1)
        for row, likeness in zip(rows, fingerprints[rows] @ fingerprints.T, strict=True)
        for other in _copies(likeness)
    }
    return {(one, other) for one, other in claims if one < other and (other, one) in claims}


def linked(pairs: set[tuple[int, int]]) -> list[list[int]]:
    """The groups that the pairs join."""
    groups: dict[int, set[int]] = {}
    for pair in pairs:
        smaller, larger = sorted((groups.setdefault(at, {at}) for at in pair), key=len)
        larger |= smaller
        groups.update(dict.fromkeys(smaller, larger))
    return sorted(map(sorted, {id(group): group for group in groups.values()}.values()))


def _batches(prints: Floats, rows: Integers, generator: np.random.Generator) -> Iterator[Integers]:
    """Halves along random directions, which seldom part two copies: not every pair is compared."""
    if len(rows) <= _COMPARED_AT_ONCE:
        yield rows
        return
    along = prints[rows] @ generator.standard_normal(prints.shape[1], dtype=np.float32)
    for half in np.array_split(rows[np.argsort(along)], 2):
        yield from _batches(prints, half, generator)


def _copies(likeness: Floats) -> list[int]:
    """Of one image, from its likeness to all."""
    # The slices of one scan are alike by degrees, as unrelated images never are.
    in_series = ((likeness > _LOOKALIKE) & (likeness < LEAST_LIKENESS)).any()
    alike = np.flatnonzero(likeness >= (LEAST_AMONG_LOOKALIKES if in_series else LEAST_LIKENESS))
    if len(likeness) > _NEIGHBOUR:
        # Drawings from one template are each very like many others.
        usual = np.partition(1 - likeness, _NEIGHBOUR)[_NEIGHBOUR]
        alike = alike[_TIMES_NEARER * np.maximum(1 - likeness[alike], 1e-4) < usual]
    return [int(other) for other in alike]
