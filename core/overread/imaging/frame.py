"""One decoded image or slice, and the ways in which a card may ask for its intensities."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overread.domain.cases import Scaling
from overread.domain.picture import Picture
from overread.domain.record import Booleans, Floats
from overread.imaging.faults import NOT_HOUNSFIELD, UnusableImage
from overread_models.card import InputSpec


@dataclass(frozen=True, eq=False)
class Frame:
    shown: Picture
    scaling: Scaling
    stored: NDArray[Any]
    stored_range: tuple[float, float] | None
    """All that its bits can hold. Floating-point values have no such range."""
    measured: Floats
    """After the rescale, and before any window."""
    hounsfield: bool = False
    padding: Booleans | None = None

    @property
    def span(self) -> tuple[float, float]:
        values = self.measured
        if self.padding is not None and not self.padding.all():
            values = values[~self.padding]
        return float(values.min()), float(values.max())

    def displayed(self, volume_span: tuple[float, float] | None = None) -> Picture:
        """Stretching each slice of a volume by itself would turn empty ones into noise."""
        if volume_span is None or self.scaling != "data_range":
            return _grey_if_colourless(self.shown)
        return self._between(self.measured, *volume_span)

    def for_model(self, spec: InputSpec, volume_span: tuple[float, float] | None) -> Picture:
        match spec.intensity:
            case "display":
                return self.displayed(volume_span)
            case "min_max":
                return self._between(self.measured, *((spec.depth and volume_span) or self.span))
            case "stored":
                if self.stored_range is None:
                    raise UnusableImage("its floating-point pixels have no stored range")
                return self._between(self.stored.astype(np.float32), *self.stored_range)
            case "hu":
                if not self.hounsfield:
                    raise UnusableImage(NOT_HOUNSFIELD)
                upright = replace(self, shown=replace(self.shown, inverted=False))
                channels = [
                    upright._between(self.measured, at - width / 2, at + width / 2).displayed()
                    for at, width in spec.window
                ]
                return Picture(np.stack(channels, axis=-1) if channels[1:] else channels[0])

    def _between(self, values: Floats, low: float, high: float) -> Picture:
        inverted, hounsfield = self.shown.inverted, self.hounsfield and values is self.measured
        if self.padding is not None:
            values = np.where(self.padding, np.float32(high if inverted else low), values)
        return _grey_if_colourless(Picture(values, low, high, inverted, hounsfield))


def plain_frame(stored: NDArray[Any], shown: Picture, scaling: Scaling) -> Frame:
    """Of a format that has no display pipeline."""
    stored_range = None
    if stored.dtype.kind in "iu":
        limits = np.iinfo(stored.dtype)
        stored_range = (float(limits.min), float(limits.max))
    return Frame(shown, scaling, stored, stored_range, shown.values, shown.hounsfield)


def check_finite(values: NDArray[Any]) -> None:
    if not np.isfinite(values).all():
        raise UnusableImage("some of its pixel values are not numbers")


def _grey_if_colourless(picture: Picture) -> Picture:
    values = picture.values
    if picture.colour and (values[..., 1:] == values[..., :1]).all():
        return replace(picture, values=np.ascontiguousarray(values[..., 0]))
    return picture
