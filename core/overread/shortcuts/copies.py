"""Finding images that are copies of one another, from their fingerprints."""

from collections.abc import Iterator

import numpy as np

from overread.domain.record import Floats, Integers

LEAST_LIKENESS = 0.90
LEAST_AMONG_LOOKALIKES = 0.99
_LOOKALIKE = 0.65
_COMPARED_AT_ONCE = 1024
_ROUNDS = 10
_NEIGHBOUR = 8
_TIMES_NEARER = 5


def near_pairs(fingerprints: Floats) -> set[tuple[int, int]]:
    """Pairs of rows that are alike, and far more so than either is like the other images."""
    usable = np.flatnonzero(fingerprints.any(axis=1))
    generator = np.random.default_rng(0)
    pairs: set[tuple[int, int]] = set()
    for _ in range(_ROUNDS if len(usable) > _COMPARED_AT_ONCE else 1):
        for rows in _batches(fingerprints, usable, generator):
            pairs.update((one, other) for one, other in rows[_within(fingerprints[rows])].tolist())
    return pairs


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
        yield np.sort(rows)
        return
    along = prints[rows] @ generator.standard_normal(prints.shape[1], dtype=np.float32)
    for half in np.array_split(rows[np.argsort(along)], 2):
        yield from _batches(prints, half, generator)


def _within(prints: Floats) -> Integers:
    likeness = prints @ prints.T
    pairs = np.argwhere(likeness >= LEAST_LIKENESS)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    rows, position = np.unique(pairs, return_inverse=True)
    others, position = likeness[rows], position.reshape(-1, 2)
    alike = likeness[pairs[:, 0], pairs[:, 1]]
    # The slices of one scan are alike by degrees, as unrelated images never are.
    in_series = ((others > _LOOKALIKE) & (others < LEAST_LIKENESS)).any(axis=1)
    kept = (alike >= LEAST_AMONG_LOOKALIKES) | ~in_series[position].any(axis=1)
    if len(prints) > _NEIGHBOUR:
        # Drawings from one template are each very like many others.
        usual = np.partition(1 - others, _NEIGHBOUR, axis=1)[:, _NEIGHBOUR]
        kept &= _TIMES_NEARER * np.maximum(1 - alike, 1e-4) < usual[position].min(axis=1)
    return np.asarray(pairs[kept])
