"""The one entry to the shifts, for audits and previews alike."""

from collections.abc import Callable, Sequence

from torch import Tensor

from overread.domain.plan import BASELINE, Condition
from overread.shifts import detail, geometry, jpeg, tone
from overread.shifts.chance import Chance

Shift = Callable[[Tensor, float, Chance], Tensor]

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
)
SHIFTS = {shift.__name__: shift for shift in _ALL}


def apply_shift(images: Tensor, condition: Condition, seed: int, hashes: Sequence[str]) -> Tensor:
    """Images are count x channels x rows x columns in 0-1, before the model's normalisation."""
    if condition.shift == BASELINE:
        return images
    chance = Chance(seed, hashes, condition.shift)
    return SHIFTS[condition.shift](images, condition.level or 0.0, chance).clamp(0, 1)
