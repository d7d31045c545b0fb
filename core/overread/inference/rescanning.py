"""A slice as a thicker slab or a miscalibrated scanner would have given it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from overread.domain.record import Floats
from overread.imaging.frame import Frame
from overread_models.card import InputSpec

# Positions are rounded to a thousandth of a millimetre.
_LEAST_OVERLAP_MM = 0.002


def slab_weights(positions: Sequence[float], index: int, thickness: float) -> dict[int, float]:
    """Each slice's share of a slab that is centred on one of them. A slice stands for all that is
    nearer to it than to the next, and the slab stops where the volume does."""
    if len(positions) < 2:
        return {index: 1.0}
    depths = np.abs(np.asarray(positions) - positions[0])
    extended = np.pad(depths, 1, mode="reflect", reflect_type="odd")
    borders = (extended[:-1] + extended[1:]) / 2
    overlaps = np.diff(borders.clip(depths[index] - thickness / 2, depths[index] + thickness / 2))
    inside = np.flatnonzero(overlaps > _LEAST_OVERLAP_MM).tolist()
    return {at: float(overlaps[at] / overlaps[inside].sum()) for at in inside} or {index: 1.0}


def slab(frames: Mapping[int, Frame], weights: Mapping[int, float]) -> Floats:
    first, *others = weights
    values = frames[first].measured * np.float32(weights[first])
    for at in others:
        values += frames[at].measured * np.float32(weights[at])
    return values


def shows_offset(frame: Frame, spec: InputSpec) -> bool:
    """Scaling from darkest to brightest cancels an offset."""
    stretched = spec.intensity == "display" and frame.scaling == "data_range"
    return frame.hounsfield and not stretched and spec.intensity != "min_max"


def remeasured(frame: Frame, measured: Floats, spec: InputSpec) -> Frame:
    """The frame with other values, as far as the card's way of showing it reads them."""
    changed = replace(frame, measured=measured)
    if spec.intensity == "stored":
        return replace(changed, stored=frame.stored + (measured - frame.measured) / _slope(frame))
    if spec.intensity == "display":
        return replace(changed, shown=replace(frame.shown, values=_before_window(frame, measured)))
    return changed


def _slope(frame: Frame) -> float:
    ends = [int(frame.stored.argmin()), int(frame.stored.argmax())]
    rise, run = (np.diff(at.flat[ends].astype(float))[0] for at in (frame.measured, frame.stored))
    return float(rise / run) if run else 1.0


def _before_window(frame: Frame, measured: Floats) -> Floats:
    padding = np.zeros(measured.shape, bool) if frame.padding is None else frame.padding
    before, after = frame.measured[~padding], frame.shown.values[~padding]
    if not np.array_equal(before, after):
        # A look-up table or a sigmoid, whose curve the frame's own pixels trace.
        known, first = np.unique(before, return_index=True)
        measured = np.interp(measured, known, after[first]).astype(np.float32)
    return np.where(padding, frame.shown.values, measured)
