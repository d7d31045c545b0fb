"""What a lens and a lamp do to a photograph or a slide. They act on light, not on sRGB values."""

import math

import torch
from torch import Tensor

from overread.shifts.chance import Chance, Shift
from overread.shifts.filtering import filtered

_BALANCED_FOR_KELVIN = 6500
# IEC 61966-2-1.
_XYZ_TO_RGB = ((3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570))
_LUMINANCE = (0.2126, 0.7152, 0.0722)


def defocus(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Out of focus, a point becomes a disc, the image of the aperture. The level is its radius."""

    def response(rows: int, columns: int) -> Tensor:
        down, across = (torch.fft.fftfreq(side, 1 / side).to(images) for side in (rows, columns))
        disc = (level + 0.5 - torch.hypot(down[:, None], across)).clamp(0, 1)
        spectrum: Tensor = torch.fft.rfft2(disc / disc.sum())
        return spectrum.real

    return _encoded(filtered(_light(images), response, math.ceil(level) + 1))


def vignette(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Light falls off as the fourth power of the cosine of its angle to the lens's axis. The
    level is the share that is lost in the corners."""
    down, across = (torch.arange(side).to(images) - (side - 1) / 2 for side in images.shape[2:])
    radius_squared = down[:, None] ** 2 + across**2
    tangent_squared = (1 / math.sqrt(1 - level) - 1) * radius_squared / radius_squared[0, 0]
    return _encoded(_light(images) / (1 + tangent_squared).square())


def color_temperature(images: Tensor, level: float, chance: Chance) -> Tensor:
    """The lamp is a black body at that many kelvin, while the camera stays balanced for
    daylight. The exposure is kept."""
    if images.shape[1] == 1:
        return images
    gains = _lamp(level) / _lamp(_BALANCED_FOR_KELVIN)
    gains = gains / (gains @ torch.tensor(_LUMINANCE))
    return _encoded(_light(images) * gains.to(images)[:, None, None])


def planckian_locus(kelvin: float) -> tuple[float, float]:
    """CIE 1931 x and y, by way of Krystek's (1985) fit of u and v from 1,000 to 15,000 K."""
    u = (0.860117757 + 1.54118254e-4 * kelvin + 1.28641212e-7 * kelvin**2) / (
        1 + 8.42420235e-4 * kelvin + 7.08145163e-7 * kelvin**2
    )
    v = (0.317398726 + 4.22806245e-5 * kelvin + 4.20481691e-8 * kelvin**2) / (
        1 - 2.89741816e-5 * kelvin + 1.61456053e-7 * kelvin**2
    )
    scale = 2 * u - 8 * v + 4
    return 3 * u / scale, 2 * v / scale


def _lamp(kelvin: float) -> Tensor:
    x, y = planckian_locus(kelvin)
    return torch.tensor(_XYZ_TO_RGB) @ torch.tensor([x, y, 1 - x - y])


def _light(images: Tensor) -> Tensor:
    return torch.where(images > 0.04045, _power((images + 0.055) / 1.055, 2.4), images / 12.92)


def _encoded(light: Tensor) -> Tensor:
    return torch.where(light > 0.0031308, 1.055 * _power(light, 1 / 2.4) - 0.055, light * 12.92)


def _power(values: Tensor, exponent: float) -> Tensor:
    """Several times as fast as `pow` on a CPU."""
    return values.clamp(min=1e-6).log_().mul_(exponent).exp_()


SHIFTS: tuple[Shift, ...] = (defocus, color_temperature, vignette)
