"""The one entry to the shifts, for audits and previews alike."""

from collections.abc import Sequence

from torch import Tensor

from overread.domain import catalogue
from overread.domain.plan import Condition
from overread.shifts import (
    ct,
    detail,
    geometry,
    grey,
    histology,
    jpeg,
    mr,
    optics,
    radiography,
    skin,
    tone,
    ultrasound,
)
from overread.shifts.chance import Chance, Shift
from overread.shifts.surroundings import Surroundings, rescanned, split_steps

_ALL: tuple[Shift, ...] = (
    tone.gaussian_noise,
    tone.brightness,
    tone.contrast,
    tone.saturation,
    tone.hue,
    tone.color_jitter,
    tone.grayscale,
    tone.solarize,
    tone.posterize,
    tone.erasing,
    detail.gaussian_blur,
    detail.motion_blur,
    detail.sharpness,
    detail.pixelation,
    jpeg.jpeg,
    geometry.rotation,
    geometry.horizontal_flip,
    geometry.vertical_flip,
    geometry.perspective,
    geometry.zoom_in,
    geometry.zoom_out,
    geometry.elastic,
    *grey.SHIFTS,
    *radiography.SHIFTS,
    *ct.SHIFTS,
    *mr.SHIFTS,
    *ultrasound.SHIFTS,
    *histology.SHIFTS,
    *optics.SHIFTS,
    *skin.SHIFTS,
)
SHIFTS = {shift.__name__: shift for shift in _ALL}
"""All but the two of `Rescan`, which need more than an image's pixels."""


def apply_shift(
    images: Tensor,
    condition: Condition,
    seed: int,
    hashes: Sequence[str],
    surroundings: Sequence[Surroundings] = (),
) -> Tensor:
    """Images are count x channels x rows x columns in 0-1, before the model's normalisation.

    Whole volumes are count x channels x slices x rows x columns. Each has one hash, and one
    `Surroundings` of whole volumes.
    """
    rescan, steps = split_steps(condition)
    images = rescanned(images, rescan, surroundings)
    if images.ndim == 5:
        count, _, depth = images.shape[:3]
        names = [slice_name(volume, at, depth) for volume in hashes for at in range(depth)]
        slices = images.transpose(1, 2).flatten(0, 1)
        shifted = apply_shift(slices, condition, seed, names)
        return shifted.reshape(count, depth, *shifted.shape[1:]).transpose(1, 2)
    for name, level in steps:
        info = catalogue.shift(name)
        if not (info.has_levels and level == info.identity):
            images = SHIFTS[name](images, level, Chance(seed, hashes, name)).clamp(0, 1)
    return images


def slice_name(sha256: str, index: int, slices: int) -> str:
    """Seeds the random shifts. Names sort as their slices do."""
    return sha256 if slices == 1 else f"{sha256}/{index:06d}"
