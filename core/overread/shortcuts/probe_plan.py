"""Which probes a model gets, on which studies."""

from collections.abc import Sequence

import numpy as np

from overread.domain.record import Booleans, Integers
from overread.domain.shortcuts import Probe, TraitCheck
from overread.shortcuts.markers import COLOURED_MARKERS, MARKERS
from overread.shortcuts.probes import (
    FRAME,
    FRAME_BOXES,
    PER_SIDE,
    Bench,
    corner_boxes,
    graft_probe,
    marker_probe,
    own_mark_probe,
    zone_box,
)

_FRAME_TEXT = f"An outer frame, {FRAME:.0%} deep,"
_NO_OUTSIDE = "Tissue fills a histology image, so it has no outside"


def lead_finding(findings: Sequence[str], flagged: Booleans, checks: Sequence[TraitCheck]) -> int:
    """The one that a mark gives away best, or else the one whose decisions are most even."""
    marked = [at for at in _marked(checks) if at.label in findings]
    if marked:
        return findings.index(str(marked[0].label))
    return int(np.abs(flagged.mean(axis=0) - 0.5).argmin())


def draw_studies(flagged: Booleans, patients: Integers, offered: Booleans, seed: int) -> Integers:
    """Flagged studies and others, at random and one for each patient."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(offered))
    order = order[np.sort(np.unique(patients[order], return_index=True)[1])]
    own = flagged[order]
    return np.asarray(order[np.where(own, own.cumsum(), (~own).cumsum()) <= PER_SIDE])


def run_probes(
    bench: Bench,
    lead: int,
    checks: Sequence[TraitCheck],
    *,
    modality: str,
    colour: bool,
    mask_column: str | None,
) -> tuple[Probe, ...]:
    pasted = marker_probe(bench, MARKERS + COLOURED_MARKERS * colour, lead)
    corners = own_mark_probe(bench, lead)
    if corners is None or corners.verdict != "follows":
        corners = _corners(bench, lead, checks, is_tissue=modality == "histology")
    if modality == "histology":
        return pasted, corners, Probe(name="outside_anatomy", verdict="not_run", change=_NO_OUTSIDE)
    part = f"All outside the masks of {mask_column}" if mask_column else _FRAME_TEXT
    outside = graft_probe(bench, "outside_anatomy", lead, () if mask_column else FRAME_BOXES, part)
    return pasted, corners, outside.model_copy(update={"may_take_anatomy": not mask_column})


def _corners(bench: Bench, lead: int, checks: Sequence[TraitCheck], *, is_tissue: bool) -> Probe:
    zones = tuple(zone_box(*at.zone) for at in _marked(checks)[:1] if at.zone)
    part = "The corners and the place of the mark" if zones else "The corners"
    # In histology the corners are tissue too, so less of them is taken.
    boxes = corner_boxes(0.16 if is_tissue else 0.22) + zones
    probe = graft_probe(bench, "corners", lead, boxes, part)
    return probe.model_copy(update={"may_take_anatomy": is_tissue and not zones})


def _marked(checks: Sequence[TraitCheck]) -> list[TraitCheck]:
    marked = (at for at in checks if at.zone and at.verdict == "predicts")
    return sorted(marked, key=lambda at: -(at.auroc.value or 0))
