"""Shifts of any grey image: how it is displayed, centred and labelled."""

from torch import Tensor

from overread.shifts.chance import Chance, Shift
from overread.shifts.geometry import translation
from overread.shifts.lettering import lettering

_NOTES = ("PORTABLE\nAP", "AP\nSUPINE", "MOBILE\nAP ERECT", "SEMI\nERECT", "PORTABLE\nSUPINE")
_MARKER_SIZE = 1.5
"""The side marker's height, in letter heights."""
_LEAST_INSET, _MOST_INSET = 0.02, 0.1


def gamma(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Another look-up table bends the mid-tones, and leaves black and white where they are."""
    return images.clamp(min=0) ** level


def window_level(images: Tensor, level: float, chance: Chance) -> Tensor:
    """The window's centre moves up by that fraction of its width, which darkens the image."""
    return images - level


def window_width(images: Tensor, level: float, chance: Chance) -> Tensor:
    """The window is that many times as wide, about the same centre."""
    return images + (1 / level - 1) * (images - 0.5)


def inverted_polarity(images: Tensor, level: float, chance: Chance) -> Tensor:
    """MONOCHROME1 read as MONOCHROME2, or an inverted view saved as the image."""
    return 1 - images


def burned_in_text(images: Tensor, level: float, chance: Chance) -> Tensor:
    """A console writes a side marker in the correct upper corner, and a note in another corner.

    The level is the height of the note's letters, as a fraction of the shorter side.
    """
    height = level * min(images.shape[2:])
    marked = images.clone()
    for image, (side, note, corner, *insets) in zip(
        marked, chance.uniform(7).tolist(), strict=True
    ):
        # The patient's left is on the image's right.
        on_right = side < 0.5
        _write(image, "L" if on_right else "R", height * _MARKER_SIZE, False, on_right, insets[:2])
        below, right = ((False, not on_right), (True, False), (True, True))[int(corner * 3)]
        _write(image, _NOTES[int(note * len(_NOTES))], height, below, right, insets[2:])
    return marked


def _write(
    image: Tensor, text: str, height: float, below: bool, right: bool, insets: list[float]
) -> None:
    """White with a dark outline, in place. What does not fit is cut off."""
    rows, columns = image.shape[1:]
    letters, outline = (each[:rows, :columns].to(image) for each in lettering(text, height))

    def span(length: int, extent: int, inset: float, from_end: bool) -> slice:
        gap = round(length * (_LEAST_INSET + inset * (_MOST_INSET - _LEAST_INSET)))
        gap = min(gap, length - extent)
        start = length - extent - gap if from_end else gap
        return slice(start, start + extent)

    down = span(rows, letters.shape[0], insets[0], below)
    across = span(columns, letters.shape[1], insets[1], right)
    image[:, down, across] = image[:, down, across] * (1 - outline) * (1 - letters) + letters


SHIFTS: tuple[Shift, ...] = (
    gamma,
    window_level,
    window_width,
    inverted_polarity,
    translation,
    burned_in_text,
)
