"""From a value for each study to a few named groups."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from overread.domain.columns import Coded
from overread.domain.record import Floats, Integers
from overread.domain.strata import AGE_BANDS, BAND_STARTS, NOT_STATED
from overread.domain.subgroups import FEWEST_PATIENTS, RARE, Factor
from overread.tables.numbers import read_number
from overread.tables.vocabulary import is_missing, whole_number

MOST_GROUPS = 30
_FEWEST_TO_BAND = 9
_CROWDED = 0.8
"""The usual age bands say little if one has this share of the studies, as in paediatrics."""


def categories(name: str, texts: Coded, patients: Integers) -> Factor:
    """Values that few patients share are pooled, so that none of them is ever shown."""
    spellings: dict[str, str] = {}
    tidy = (whole_number(text) or " ".join(text.split()) for text in texts.values)
    names = Coded.of(
        NOT_STATED if is_missing(text) else spellings.setdefault(text.casefold(), text)
        for text in tidy
    )
    codes = names.codes[texts.codes].astype(np.int64)
    holders = np.unique(codes * (patients.max() + 1) + patients) // (patients.max() + 1)
    sizes = np.bincount(holders, minlength=len(names.values))
    largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
    kept = {names.values[at] for at in largest if sizes[at] >= FEWEST_PATIENTS} - {NOT_STATED}
    order = [*sorted(kept, key=_natural), RARE, NOT_STATED]
    position = {value: at for at, value in enumerate(order)}
    placed = np.array([position.get(value, len(kept)) for value in names.values])
    return _factor(name, placed[codes], order)


def age_bands(years: Floats, patients: Integers) -> Factor:
    stated = years[~np.isnan(years)]
    if len(stated) and np.bincount(np.digitize(stated, BAND_STARTS)).max() > _CROWDED * len(stated):
        quartered = quarters("age", years, patients)
        if len(quartered.groups.values) > 2:
            return quartered
    return _bands("age", years, BAND_STARTS, AGE_BANDS)


def quarters(name: str, numbers: Floats, patients: Integers) -> Factor:
    """Cut at quartiles, rounded to two figures of their spread."""
    stated = ~np.isnan(numbers)
    quartiles = np.quantile(numbers[stated], [0.25, 0.5, 0.75], method="higher")
    # Where a quarter or more share the lowest value, as with zeros, the next one starts a band.
    above = numbers[stated & (numbers > numbers[stated].min())]
    quartiles = np.maximum(quartiles, above.min() if len(above) else quartiles)
    digits = 1 - int(np.floor(np.log10(np.ptp(quartiles) or abs(quartiles[0]) or 1)))
    edges = [
        edge
        for edge in np.unique(quartiles.round(digits)).tolist()
        if min(len(np.unique(patients[side])) for side in (numbers < edge, numbers >= edge))
        >= FEWEST_PATIENTS
    ]
    if not edges:
        return _factor(name, np.where(stated, 0, 1), ["stated", NOT_STATED])
    whole = bool((numbers[stated] % 1 == 0).all())
    between = (_between(low, high, whole=whole) for low, high in pairwise(edges))
    first = "0" if whole and (numbers[stated].min(), edges[0]) == (0, 1) else _under(edges[0])
    return _bands(name, numbers, edges, [first, *between, _from(edges[-1])])


def numbers_of(texts: Coded) -> Floats | None:
    """For each study, or None unless the column is of too many numbers to be categories."""
    stated = [text for text in texts.values if not is_missing(text)]
    if len(stated) < _FEWEST_TO_BAND:
        return None
    for mark in (".", ","):
        read = {text: read_number(text, mark) for text in stated}
        if sum(number is None for number in read.values()) <= len(stated) / 10:
            return np.array([read.get(text) for text in texts.values], float)[texts.codes]
    return None


def _bands(name: str, numbers: Floats, edges: Sequence[float], names: Sequence[str]) -> Factor:
    codes = np.where(np.isnan(numbers), len(names), np.digitize(numbers, edges))
    used = [at for at in np.unique(codes).tolist() if at < len(names)]
    spans = []
    for cut in range(1, len(used)):
        edge = edges[used[cut] - 1]
        spans += [(_under(edge), range(cut)), (_from(edge), range(cut, len(used)))]
    wide = tuple((text, tuple(run)) for text, run in spans if len(run) > 1)
    return Factor(name, _factor(name, codes, [*names, NOT_STATED]).groups, wide)


def _factor(name: str, codes: Integers, names: Sequence[str]) -> Factor:
    used, codes = np.unique(codes, return_inverse=True)
    return Factor(name, Coded(codes, [names[at] for at in used]))


def _between(low: float, high: float, *, whole: bool) -> str:
    if not whole:
        return f"{low:.12g} to under {high:.12g}"
    return f"{low:.12g}" if high == low + 1 else f"{low:.12g} to {high - 1:.12g}"


def _under(edge: float) -> str:
    return f"under {edge:.12g}"


def _from(edge: float) -> str:
    return f"{edge:.12g} or over"


def _natural(text: str) -> str:
    """So that CT2 comes before CT10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text.casefold())
