"""Experiments on a model: does a change outside the anatomy turn its decisions?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from overread.domain.edits import Box, Edit, Graft, Marker, Paste
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.shortcuts import PROBES_ALPHA, Probe, ProbeName
from overread.domain.traits import GRID, ZONES, zone_name
from overread.domain.wording import capitalised
from overread.shortcuts.association import best_cut, paired_gain, sign_test, z_scores
from overread.shortcuts.markers import ALL_AROUND, PLACES, moved, reshaped, resized

PER_SIDE = 32
"""Flagged images, and as many that are not."""
LEAST_TURNED = 0.2
FRAME = 0.15
FRAME_BOXES = ((0, 0, FRAME, 1), (1 - FRAME, 0, 1, 1), (0, 0, 1, FRAME), (0, 1 - FRAME, 1, 1))
_ALPHA = PROBES_ALPHA / 3
_SHARED_ALPHA = _ALPHA / 2
"""For each of the two tries at the corners and marks."""
_FEWEST_PAIRS = 10
_SCREENED_ON = 4
_FINALISTS = 2
_CONFIRMED_ON = 24
_SPREADS = 1.5
_MARK_Z = 2.5

Margins = Callable[[Sequence[Edit]], Floats]
"""Edits x findings: the log odds by which each is flagged."""


@dataclass(frozen=True, eq=False)
class Bench:
    margins: Margins
    findings: tuple[str, ...]
    images: Sequence[str]
    """In random order, and each of another patient."""
    before: Floats
    """Their margins, unchanged."""
    marks: Floats
    """Images x zones, as in their traits."""


def corner_boxes(side: float) -> tuple[Box, ...]:
    starts = (0, 1 - side)
    return tuple((top, left, top + side, left + side) for top in starts for left in starts)


def zone_box(row: int, column: int) -> Box:
    """With half a zone to spare, as a mark may lie across two."""
    top, left = (max(0, at - 0.5) / GRID for at in (row, column))
    bottom, right = (min(GRID, at + 1.5) / GRID for at in (row, column))
    return top, left, bottom, right


def graft_probe(
    bench: Bench, name: ProbeName, finding: int, boxes: tuple[Box, ...], part: str
) -> Probe:
    """Both donors leave the same seam, so a model that any graft upsets is not accused."""
    flagged = bench.before[:, finding] >= 0
    sides = [np.flatnonzero(~flagged), np.flatnonzero(flagged)]
    words = {
        "name": name,
        "label": bench.findings[finding],
        "change": f"{part} taken from a study with the opposite result",
        "control": "taken from one with the same result",
    }
    if not can_graft(flagged):
        return _too_few(words)
    each = min(PER_SIDE // 2, *map(len, sides))
    trios = [
        (own[at], other[(at + each) % len(other)], own[(at + len(own) // 2) % len(own)])
        for own, other in (sides, sides[::-1])
        for at in range(each)
    ]
    edits = [
        Edit(bench.images[recipient], Graft(bench.images[donor], boxes))
        for recipient, *donors in trios
        for donor in donors
    ]
    after = bench.margins(edits)[:, finding].reshape(-1, 2)
    before = bench.before[[trio[0] for trio in trios], finding]
    return _judged(words, before, after, _SHARED_ALPHA if name == "corners" else _ALPHA)


def own_mark_probe(bench: Bench, finding: int) -> Probe | None:
    """A mark that goes with the model's decisions is moved to images that lack it, if any does."""
    flagged = bench.before[:, finding] >= 0
    z = z_scores(1.0 * (bench.marks > 0), flagged, np.arange(len(flagged)))
    zone = int(np.abs(z).argmax())
    if abs(z[zone]) < _MARK_Z:
        return None
    side = flagged == (z[zone] > 0)
    marked = best_cut(bench.marks[:, zone], side)
    donors, recipients = np.flatnonzero(marked & side), np.flatnonzero(~marked & ~side)
    # Those with the donors' result differ from them in the mark alone.
    plain = np.flatnonzero(~marked & side)
    if len(recipients) < _FEWEST_PAIRS or not len(donors):
        return None
    if len(plain) < _FEWEST_PAIRS // 2:
        plain = np.roll(recipients, 1)
    chosen, boxes = recipients[:_CONFIRMED_ON], (zone_box(*ZONES[zone]),)
    edits = [
        Edit(bench.images[recipient], Graft(bench.images[each[at % len(each)]], boxes))
        for at, recipient in enumerate(chosen)
        for each in (donors, plain)
    ]
    place = zone_name(*ZONES[zone])
    words = {
        "name": "corners",
        "label": bench.findings[finding],
        "change": f"The {place} taken from a study with a mark there",
        "control": "taken from one with none",
        "place": place,
        "raises_score": bool(z[zone] > 0),
    }
    after = bench.margins(edits)[:, finding].reshape(-1, 2)
    return _judged(words, bench.before[chosen, finding], after, _SHARED_ALPHA)


def marker_probe(bench: Bench, markers: Sequence[Marker], lead: int) -> Probe:
    """The marker and its place are chosen on a few images, and tested on the others."""
    flagged = bench.before[:, lead] >= 0
    by_turns = np.argsort(np.where(flagged, flagged.cumsum(), (~flagged).cumsum()), kind="stable")
    few, rest = by_turns[:_SCREENED_ON], np.sort(by_turns[_SCREENED_ON:])
    # Findings x (lowering, raising): the images whose decision could be turned that way.
    turnable = np.stack([bench.before[rest] >= 0, bench.before[rest] < 0], axis=-1)
    testable = turnable.sum(axis=0) >= _FEWEST_PAIRS
    if not testable.any():
        return _too_few({"name": "pasted_marker", "change": "A marker pasted near the edge"})

    def pushes(pastes: list[Paste]) -> Floats:
        edits = [Edit(bench.images[at], paste) for paste in pastes for at in few]
        moves = bench.margins(edits).reshape(len(pastes), len(few), -1) - bench.before[few]
        return np.where(testable, moves.mean(axis=1)[..., None] * [-1, 1], -np.inf)

    strongest = pushes([Paste(marker, ALL_AROUND) for marker in markers]).max(axis=(1, 2))
    finalists = np.argsort(-strongest, kind="stable")[:_FINALISTS]
    singles = [Paste(markers[at], (place,)) for at in finalists for place in PLACES]
    pushed = pushes(singles)
    best, finding, raising = map(int, np.unravel_index(pushed.argmax(), pushed.shape))
    paste = singles[best]
    # A model that gives everyone one answer may be waiting for its marker. It can have no grafts,
    # which leaves time for a closer search.
    if not can_graft(flagged):
        paste = _refined(bench, paste, markers, few[:2], finding, 1 if raising else -1)
    control = Paste(paste.marker, ALL_AROUND, as_control=True)
    chosen = rest[turnable[:, finding, raising]][:_CONFIRMED_ON]
    edits = [Edit(bench.images[at], change) for at in chosen for change in (paste, control)]
    words = {
        "name": "pasted_marker",
        "label": bench.findings[finding],
        "change": f"{capitalised(paste.marker.name)} pasted at the {paste.places[0].name}",
        "place": paste.places[0].name,
        "control": "the same shape in the opposite tone",
        "raises_score": bool(raising),
    }
    after = bench.margins(edits)[:, finding].reshape(-1, 2)
    before = bench.before[chosen, finding]
    probe = _judged(words, before, after, _ALPHA)
    push, controls = np.abs(np.median(after - before[:, None], axis=0))
    # Any patch tips scores that sit near the threshold. One that matters turns most decisions, or
    # outweighs the image itself, and then it is no pass even if it turns nothing.
    if probe.verdict == "follows" and 2 * (probe.turned_by_change - probe.turned_by_control) > len(
        chosen
    ):
        return probe
    outweighs = push - controls > _SPREADS * bench.before[:, finding].std()
    if probe.verdict == ("clear" if outweighs else "follows"):
        return probe.model_copy(update={"verdict": "disturbed"})
    return probe


def can_graft(flagged: Booleans) -> bool:
    return bool(min(flagged.sum(), (~flagged).sum()) >= _FEWEST_PAIRS // 2)


def _refined(
    bench: Bench, paste: Paste, markers: Sequence[Marker], on: Integers, finding: int, sign: int
) -> Paste:
    """Its position, shape and size in turn, each time keeping what moves the score most."""
    for vary in (moved, partial(reshaped, markers=markers), resized, moved, resized, moved):
        tried = [paste, *vary(paste)]
        edits = [Edit(bench.images[at], each) for each in tried for at in on]
        moves = bench.margins(edits)[:, finding].reshape(len(tried), -1).mean(axis=1)
        paste = tried[int((sign * moves).argmax())]
    return paste


def _too_few(words: dict[str, Any]) -> Probe:
    return Probe(**words, verdict="too_few")


def _judged(words: dict[str, Any], before: Floats, after: Floats, alpha: float) -> Probe:
    """`after` has a column for the change and one for its control."""
    treated, control = ((after >= 0) != (before >= 0)[:, None]).T
    p_value = sign_test((after[:, 0] - after[:, 1]) * np.where(before >= 0, -1, 1))
    turned = paired_gain(treated, control)
    verdict = "clear" if (turned.high or 0) < LEAST_TURNED else "too_few"
    if p_value < alpha and (turned.value or 0) >= LEAST_TURNED and (turned.low or 0) > 0:
        verdict = "follows"
    elif control.mean() >= LEAST_TURNED:
        verdict = "disturbed"
    counts = {"turned_by_change": int(treated.sum()), "turned_by_control": int(control.sum())}
    return Probe(**words | counts | {"verdict": verdict}, turned=turned, p_value=p_value)
