"""Adding rows to those that are stored. Nothing is overwritten, so an import can be undone."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from overread.domain.imports import Counts
from overread.domain.record import Booleans, Integers
from overread.domain.scores import UNKNOWN
from overread.feeds.comparing import DESCRIBING, adds_to, agree, filled, stated
from overread.feeds.entries import CORRECTED, Entries
from overread.feeds.keys import first_of_each, keys_of, other_patients

_OTHER_PATIENT = "its accession number already belongs to another patient"
_NO_VERSION = "it names no version, and differs from each version's result for the study"
# Bounds the work on a table that gives every row the same accession number.
_EARLIER_ROWS_COMPARED = 100


@dataclass(frozen=True, eq=False)
class Merged:
    rows: Entries
    counts: Counts
    refused: dict[str, Integers]
    """By reason, positions in the incoming rows."""
    outdated: int
    """Duplicates that differ from what stands, and are older."""
    repeated: int
    """Corrections of an earlier row of the same file, which nothing marks as such."""
    redated: int
    reflagged: int


def merge(stored: Entries, incoming: Entries, batch: int, reflag: Collection[str] = ()) -> Merged:
    """`reflag` has the findings whose threshold the user has just stated.

    Where nothing is stored, the bookkeeping is done in `incoming`, to spare a copy of it.
    """
    held = len(stored)
    rows = Entries.joined([stored, incoming]) if held else incoming
    keys = keys_of(rows)
    everything: Integers = np.arange(len(rows), dtype=np.int32)
    new = everything[held:]
    strangers = other_patients(rows)[new]
    unclear = new[keys.unclear[new] & ~strangers]
    matched = _agree_with_any(rows, keys.study, unclear, everything[~keys.unclear])
    refused = {_OTHER_PATIENT: new[strangers] - held, _NO_VERSION: unclear[~matched] - held}

    order = _by_precedence(rows, keys.result, new[~strangers & ~keys.unclear[new]])
    is_last = np.diff(keys.result[order], append=-1) != 0
    _carry_forward(rows, keys.result, order)
    latest, earlier, following = order[is_last], order[~is_last], np.roll(order, -1)[~is_last]

    stands = np.flatnonzero(stored.replaced_by == 0)
    standing = first_of_each(keys.result, stands, len(rows))
    old = standing[keys.result[latest]]
    added, latest, old = latest[old < 0], latest[old >= 0], old[old >= 0]
    same = agree(rows, latest, old)
    past = np.flatnonzero(stored.replaced_by != 0)
    past = past[~agree(rows, past, standing[keys.result[past]])]
    corrects = ~same
    corrects[~same] = _is_newer(rows, keys.result, latest[~same], old[~same], past)
    renewed = same & _has_new_threshold(rows, latest, old, reflag)
    completes = renewed | (same & adds_to(rows, latest, old))
    reflagged = renewed & (rows.flag[old] != UNKNOWN) & (rows.flag[latest] != rows.flag[old])

    # What the file itself corrects is kept too, so that it is known if it comes again.
    kept = np.isin(keys.result[earlier], keys.result[np.concatenate([added, latest[corrects]])])
    kept &= ~rows.is_silent[earlier] & ~agree(rows, earlier, following)
    kept[kept] = ~_agree_with_any(rows, keys.result, earlier[kept], everything[:held])
    unmarked = (rows.stage[earlier] == rows.stage[following]) & (
        rows.issued[earlier] == rows.issued[following]
    )
    corrected = int(corrects.sum() + reflagged.sum() + kept.sum())
    days = rows.day[latest[corrects]], rows.day[old[corrects]]
    counts = Counts(
        added=len(added),
        corrected=corrected,
        duplicates=len(incoming) - sum(map(len, refused.values())) - len(added) - corrected,
        completed=int((completes & ~reflagged).sum()),
    )
    rows.replaced_by[np.concatenate([old[corrects | completes], earlier[kept]])] = batch
    changes = [
        _completed(rows, old[completes], latest[completes], renewed[completes]),
        filled(rows, latest[corrects], old[corrects], DESCRIBING),
    ]
    whole = np.concatenate([everything[:held], np.sort(np.concatenate([added, earlier[kept]]))])
    is_unchanged = len(whole) == held and not any(map(len, changes))
    merged = stored if is_unchanged else _appended(rows, whole, changes)
    merged.batch[held:] = batch
    return Merged(
        merged,
        counts,
        refused,
        outdated=int((~same & ~corrects & ~rows.is_silent[latest]).sum()),
        repeated=int((kept & unmarked).sum()),
        redated=int(((days[0] != days[1]) & (np.minimum(*days) > 0)).sum()),
        reflagged=int(reflagged.sum()),
    )


def undone(rows: Entries, batch: int) -> Entries:
    kept = rows[rows.batch != batch]
    kept.replaced_by[kept.replaced_by == batch] = 0
    return kept


def _by_precedence(rows: Entries, key: Integers, new: Integers) -> Integers:
    """Each key's rows together, the one that counts last: by time, then stage, then position."""
    untimed = np.zeros(len(rows), bool)
    untimed[key[new[rows.issued[new] == 0]]] = True
    issued = np.where(untimed[key[new]], 0, rows.issued[new])
    return new[np.lexsort((_rank(rows)[new], issued, ~rows.is_silent[new], key[new]))]


def _rank(rows: Entries) -> Integers:
    return np.asarray(np.minimum(rows.stage, CORRECTED))


def _carry_forward(rows: Entries, key: Integers, order: Integers) -> None:
    """A correction need not repeat the scanner, the patient and so on."""
    starts = np.diff(key[order], prepend=-1) != 0
    for name in () if starts.all() else DESCRIBING:
        source = np.where(stated(rows, name)[order] | starts, np.arange(len(order)), 0)
        column = getattr(rows, name)
        array = getattr(column, "codes", column)
        array[order] = array[order[np.maximum.accumulate(source)]]


def _is_newer(
    rows: Entries, key: Integers, new: Integers, old: Integers, past: Integers
) -> Booleans:
    issued, rank = rows.issued, _rank(rows)
    timed = (issued[new] > 0) & (issued[old] > 0) & (issued[new] != issued[old])
    seen = _agree_with_any(rows, key.astype(np.int64) * 4 + rank, new, past)
    seen |= (rank[new] < CORRECTED) & _agree_with_any(rows, key, new, past)
    newer = np.where(timed, issued[new] > issued[old], (rank[new] >= rank[old]) & ~seen)
    return np.asarray(~rows.is_silent[new] & (newer | rows.is_silent[old]))


def _agree_with_any(rows: Entries, key: Integers, new: Integers, others: Integers) -> Booleans:
    found = np.zeros(len(new), bool)
    if not len(new):
        return found
    others = others[np.argsort(key[others], kind="stable")]
    start, end = (np.searchsorted(key[others], key[new], side) for side in ("left", "right"))
    for back in range(1, min((end - start).max(), _EARLIER_ROWS_COMPARED) + 1):
        open_ = np.flatnonzero(~found & (end - back >= start))
        found[open_] = agree(rows, new[open_], others[end[open_] - back])
    return found


def _has_new_threshold(
    rows: Entries, new: Integers, old: Integers, findings: Collection[str]
) -> Booleans:
    named = np.array([name in findings for name in rows.finding.values], bool)
    differs = np.isfinite(rows.threshold[new]) & (rows.threshold[new] != rows.threshold[old])
    return np.asarray(named[rows.finding.codes[new]] & differs & ~rows.has_own_flag[old])


def _completed(rows: Entries, old: Integers, new: Integers, renewed: Booleans) -> Entries:
    flag_from = np.where(renewed | (rows.flag[old] == UNKNOWN), new, old)
    return replace(
        filled(rows, old, new, (*DESCRIBING, "score")),
        flag=rows.flag[flag_from],
        threshold=rows.threshold[flag_from],
        issued=np.maximum(rows.issued[old], rows.issued[new]),
        stage=np.maximum(rows.stage[old], rows.stage[new]),
        replaced_by=np.zeros(len(old), np.int32),
    )


def _appended(rows: Entries, whole: Integers, parts: list[Entries]) -> Entries:
    """The parts share their texts, which `joined` would spend seconds on comparing."""
    if len(whole) == len(rows) and not any(map(len, parts)):
        return rows
    columns = {}
    for name, column in rows.columns().items():
        pieces = [column[whole], *(getattr(part, name) for part in parts)]
        array = np.concatenate([getattr(piece, "codes", piece) for piece in pieces])
        columns[name] = array if isinstance(column, np.ndarray) else replace(column, codes=array)
    return Entries.build(**columns)
