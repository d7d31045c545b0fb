"""Rectangles in an image, and where they fall in what a model is given."""

from dataclasses import dataclass
from typing import Self

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread_models.card import InputSpec


class Box(Record):
    """In pixels, from the top left corner."""

    x: float
    y: float
    width: float
    height: float

    def __str__(self) -> str:
        return ",".join(f"{side:.0f}" for side in (self.x, self.y, self.width, self.height))

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            x, y, width, height = (float(part) for part in text.split(","))
            box = cls(x=x, y=y, width=width, height=height)
        except ValueError as error:
            raise InputError(
                f"'{text}' is not a box. Give X,Y,WIDTH,HEIGHT in the image's pixels, from its top "
                "left corner, as in 40,100,60,50."
            ) from error
        if min(width, height) <= 0:
            raise InputError(f"The box {text} is empty. Give it a width and a height above 0.")
        return box

    def within(self, rows: int, columns: int) -> tuple[slice, slice]:
        """The rows and columns that it covers, which may be none."""
        top, bottom = (min(max(round(at), 0), rows) for at in (self.y, self.y + self.height))
        left, right = (min(max(round(at), 0), columns) for at in (self.x, self.x + self.width))
        return slice(top, bottom), slice(left, right)


@dataclass(frozen=True)
class Framing:
    """How an image of this size is stretched, cropped or padded into a model's input."""

    rows: int
    columns: int
    spec: InputSpec

    @property
    def whole(self) -> Box:
        """The image in the input, without any padding."""
        return self.to_input(Box(x=0, y=0, width=self.columns, height=self.rows))

    def to_input(self, box: Box) -> Box:
        (down, top), (across, left) = self._axes()
        x, y = box.x * across + left, box.y * down + top
        return Box(x=x, y=y, width=box.width * across, height=box.height * down)

    def to_image(self, box: Box) -> Box:
        (down, top), (across, left) = self._axes()
        x, y = max((box.x - left) / across, 0), max((box.y - top) / down, 0)
        right = min((box.x + box.width - left) / across, self.columns)
        bottom = min((box.y + box.height - top) / down, self.rows)
        sides = (x, y, max(right - x, 0), max(bottom - y, 0))
        return Box(**{name: round(at, 1) for name, at in zip(Box.model_fields, sides, strict=True)})

    def _axes(self) -> list[tuple[float, float]]:
        """A scale and an offset for the rows, and for the columns."""
        sides = list(zip(self.spec.size, (self.rows, self.columns), strict=True))
        scales = [wanted / own for wanted, own in sides]
        if self.spec.resize == "stretch":
            return [(scale, 0.0) for scale in scales]
        scale = (max if self.spec.resize == "center_crop" else min)(scales)
        return [(scale, (wanted - own * scale) / 2) for wanted, own in sides]
