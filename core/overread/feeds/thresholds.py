"""Thresholds as the user writes them, and whether they suit the scores."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from overread.domain.errors import InputError
from overread.domain.record import Booleans, Floats
from overread.domain.results import ANALYSED, Results
from overread.domain.wording import count, join
from overread.feeds.entries import Entries
from overread.feeds.spellings import finding_key
from overread.tables.numbers import read_number

_ENOUGH = 20
_HIGH_ON_A_SMALL_SCALE = 5
_CONFIDENCE = (
    "Unflagged studies score about as high as flagged ones. If that is the tool's confidence in "
    "its answer, an ROC curve would be wrong, so leave the scores out with --ignore"
)


def read_thresholds(texts: Sequence[str], rows: Results, known: Sequence[str]) -> dict[str, float]:
    """A bare number is for each finding of the file that is not named."""
    by_key = {finding_key(name): name for name in (*known, *rows.finding.used())}
    given: dict[str, float] = {}
    for text in texts:
        name, _, written = (part.strip() for part in text.rpartition("="))
        value = read_number(written, "," if "," in written else ".")
        if value is None:
            raise InputError(f"--threshold '{text}' cannot be read. Write 0.5, or FINDING=0.5.")
        if name and finding_key(name) not in by_key:
            raise InputError(
                f"--threshold names '{name}', but the findings are {join(list(by_key.values()))}. "
                "For a table that names no finding, add --finding."
            )
        if given.setdefault(name and by_key[finding_key(name)], value) != value:
            raise InputError("--threshold is given twice. Give one, or FINDING=X for each finding.")
    if "" in given:
        return dict.fromkeys(rows.finding.used(), given.pop("")) | given
    return given


def scale_notes(
    rows: Entries, stored: Results, thresholds: Mapping[str, float], given: Mapping[str, float]
) -> Iterator[str]:
    """Refuses scores that a remembered threshold for another scale would turn into flags."""
    faults: dict[str, list[str]] = {}
    for name in rows.finding.used():
        own = rows.finding.equals(name) & (rows.status == ANALYSED)
        scores, limit = _finite(rows.score[own]), thresholds.get(name)
        earlier = _finite(stored.score[stored.finding.equals(name) & (stored.replaced_by == 0)])
        decides = bool((own & ~rows.has_own_flag).any())
        if decides and name in given:
            _check_scale(name, given[name], scores, earlier)
        if changed := _scale_change(scores, earlier):
            if decides and limit is not None and name not in given and not _suits(limit, scores):
                raise InputError(
                    f"The scores for {name} {changed}, so its threshold of {limit:g} would flag "
                    "the wrong studies. Export them on the old scale, or give a new --threshold."
                )
            faults.setdefault(f"Mixed scales: scores {changed}", []).append(name)
        for fault in _faults(scores, limit, decides=decides):
            faults.setdefault(fault, []).append(name)
        if _is_confidence(rows, own):
            faults.setdefault(_CONFIDENCE, []).append(name)
        if not len(scores) and name in given:
            faults.setdefault("The threshold changes nothing without scores", []).append(name)
        if name in given and (differing := _against_flags(rows, own, given[name])):
            fault = f"The tool's own flags are used, though the threshold would change {differing}"
            faults.setdefault(fault, []).append(name)
    for fault, names in faults.items():
        yield f"{fault} ({', '.join(names)})."


def _check_scale(name: str, limit: float, scores: Floats, earlier: Floats) -> None:
    """Such a threshold would store a flag rate of 0% or 100%."""
    if not len(scores) or scores.min() < 0:
        return
    are_shares = scores.max() <= 1 and (scores % 1).any()
    if 2 <= limit <= 100 and are_shares and not (earlier > 1).any():
        scale, meant = "from 0 to 1, as per cent is divided by 100", limit / 100
    elif 0 < limit < 1 and len(scores) >= _ENOUGH and np.median(scores) > _HIGH_ON_A_SMALL_SCALE:
        scale, meant = f"up to {scores.max():g}", limit * 100
    else:
        return
    raise InputError(
        f"The threshold {limit:g} does not suit the scores for {name}, which run {scale}. "
        f"Give it on their scale, such as --threshold {meant:g}."
    )


def _finite(scores: Floats) -> Floats:
    return scores[np.isfinite(scores)]


def _is_confidence(rows: Entries, own: Booleans) -> bool:
    own = own & rows.has_own_flag
    no, yes = (_finite(rows.score[own & (rows.flag == flag)]) for flag in (0, 1))
    return len(no) >= _ENOUGH and len(yes) > 1 and bool(np.median(no) > np.quantile(yes, 0.1))


def _scale_change(scores: Floats, earlier: Floats) -> str:
    if not (len(scores) and len(earlier)):
        return ""
    if earlier.max() <= 1 and np.mean(scores > 1) > 0.5:
        return f"reach {scores.max():g}, but those stored are all within 1"
    if scores.max() <= 1 and np.mean(earlier <= 1) ** len(scores) < 0.001:
        return f"are all within 1, but those stored reach {earlier.max():g}"
    return ""


def _suits(limit: float, scores: Floats) -> bool:
    return (limit <= 1) == bool(scores.max() <= 1)


def _faults(scores: Floats, limit: float | None, *, decides: bool) -> Iterator[str]:
    if not len(scores):
        return
    fractions, above = ((scores > 0) & (scores < 1)).sum(), scores[scores > 1]
    # On a true scale to 100, many scores under 1 would have neighbours just over it.
    is_mixed = len(above) and above.max() > 10 and fractions >= max(2, len(scores) / 10)
    if is_mixed and (above <= 3).sum() < fractions / 10:
        yield "Mixed scales: some scores seem to run from 0 to 1, and others to 100"
    elif 0 < len(above) < fractions / 10 and scores.min() >= 0:
        yield f"Mixed scales: most scores are within 1, but some reach {above.max():g}"
    if not decides:
        return
    if limit is None:
        yield "Scores give no flag rate until there is a threshold: add --threshold X"
    elif not scores.min() < limit <= scores.max():
        if len(scores) >= _ENOUGH or not _suits(limit, scores):
            which = "every study" if limit <= scores.min() else "no study"
            yield f"The threshold {limit:g} is outside the range of the scores, and flags {which}"
    elif 0 < limit <= 1 and scores.min() >= 0 and np.median(scores) > 2:
        yield f"The threshold {limit:g} seems meant for scores up to 1, but most are higher"


def _against_flags(rows: Entries, own: Booleans, limit: float) -> str:
    both = own & rows.has_own_flag & np.isfinite(rows.score)
    differing = int(((rows.score[both] >= limit) != rows.flag[both]).sum())
    return count(differing, "result") if differing else ""
