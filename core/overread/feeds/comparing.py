"""Whether two rows for one study say the same, and filling the gaps of one from the other."""

from dataclasses import replace
from typing import Any

import numpy as np

from overread.domain.columns import Coded
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.results import UNDATED
from overread.domain.scores import UNKNOWN
from overread.feeds.entries import CANCELLED, CORRECTED, Entries

_COMPARED = ("day", "scanner", "site", "patient_class", "sex")
DESCRIBING = (*_COMPARED, "age", "patient_id", "version")
_ROUNDED_TO = range(3, 7)


def stated(rows: Entries, name: str) -> Booleans:
    column = getattr(rows, name)
    if isinstance(column, Coded):
        return ~column.equals("")
    if column.dtype.kind == "f":
        return np.asarray(~np.isnan(column))
    return np.asarray(column != (UNKNOWN if name == "flag" else UNDATED))


def values(rows: Entries, name: str) -> Any:
    column = getattr(rows, name)
    return column.codes if isinstance(column, Coded) else column


def agree(rows: Entries, new: Integers, old: Integers) -> Booleans:
    """Only what both state is compared, and a flag made by a threshold is not a statement."""
    cancelled, flag = rows.stage == CANCELLED, rows.flag
    same = (rows.status[new] == rows.status[old]) & (cancelled[new] == cancelled[old])
    same &= _same_score(rows.score[new], rows.score[old])
    insists = rows.has_own_flag[new] | ((rows.stage[new] == CORRECTED) & np.isnan(rows.score[old]))
    known = (flag[new] != UNKNOWN) & (flag[old] != UNKNOWN)
    same &= ~(insists & known & (flag[new] != flag[old]))
    for name in _COMPARED:
        given, value = stated(rows, name), values(rows, name)
        same &= ~(given[new] & given[old] & (value[new] != value[old]))
    return np.asarray(same & ~(np.abs(rows.age[new] - rows.age[old]) >= 1))


def _same_score(first: Floats, second: Floats) -> Booleans:
    """A spreadsheet saves as many decimals as it shows."""
    same = np.isnan(first + second) | np.isclose(first, second, rtol=1e-6, atol=1e-7)
    for digits in _ROUNDED_TO:
        is_rounded = (first.round(digits) == first) | (second.round(digits) == second)
        same |= is_rounded & (np.abs(first - second) <= 0.5001 * 10.0**-digits)
    return np.asarray(same)


def adds_to(rows: Entries, new: Integers, old: Integers) -> Booleans:
    adds = (rows.stage[new] > rows.stage[old]) | (rows.issued[new] > rows.issued[old])
    for name in (*DESCRIBING, "score", "flag"):
        given = stated(rows, name)
        adds |= given[new] & ~given[old]
    return np.asarray(adds)


def filled(rows: Entries, own: Integers, other: Integers, names: tuple[str, ...]) -> Entries:
    """The rows `own`, with what they leave blank in the named columns taken from `other`."""
    gaps = {at: getattr(rows, at)[np.where(stated(rows, at)[own], own, other)] for at in names}
    return replace(rows[own], **gaps)
