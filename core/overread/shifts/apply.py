"""The one entry to the shifts, for audits and previews alike."""

from collections.abc import Sequence

from torch import Tensor

from overread.domain import catalogue
from overread.domain.plan import BASELINE, Condition
from overread.shifts import detail, geometry, grey, jpeg, radiography, tone
from overread.shifts.chance import Chance, Shift
from overread.shifts.surroundings import Surroundings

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
)
SHIFTS = {shift.__name__: shift for shift in _ALL}


def apply_shift(
    images: Tensor,
    condition: Condition,
    seed: int,
    hashes: Sequence[str],
    surroundings: Sequence[Surroundings] = (),
) -> Tensor:
    """Images are count x channels x rows x columns in 0-1, before the model's normalisation."""
    if condition.shift == BASELINE:
        return images
    info = catalogue.shift(condition.shift)
    if info.has_levels and condition.level == info.identity:
        return images
    if info.steps:
        for name, level in info.steps_at(condition.level or 0.0):
            step = Condition(shift=name, level=level)
            images = apply_shift(images, step, seed, hashes, surroundings)
        return images
    chance = Chance(seed, hashes, condition.shift)
    return SHIFTS[condition.shift](images, condition.level or 0.0, chance).clamp(0, 1)
