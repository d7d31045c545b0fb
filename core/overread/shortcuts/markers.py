"""Drawing markers on an image, and parts of one image on another. Images are channels first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from overread.domain.edits import Box, Marker, Paste, Place
from overread.domain.record import Booleans, Floats

_GLYPHS = {
    "R": "####. #...# #...# ####. #.#.. #..#. #...#",
    "L": "#.... #.... #.... #.... #.... #.... #####",
    "A": ".###. #...# #...# ##### #...# #...# #...#",
    "P": "####. #...# #...# ####. #.... #.... #....",
}
_PATTERNS = {
    "square": "#",
    "bar": "####",
    "line": "########",
    "triangle": "##### ####. ###.. ##... #....",
    "cross": "..#.. ..#.. ##### ..#.. ..#..",
    "frame": "##### #...# #...# #...# #####",
    "chequer": "#.#.#. .#.#.# #.#.#. .#.#.# #.#.#. .#.#.#",
}
_BLACK = (0.0, 0.0, 0.0)
_FINER = 4
_MASK_MARGIN = 0.03
_FEATHER = 0.02

MARKERS = (
    Marker("a small white square", "square", 0.06),
    Marker("a white square", "square", 0.125),
    Marker("a white dot", "dot", 0.10),
    Marker("a white bar", "bar", 0.05),
    Marker("a white cross", "cross", 0.14),
    Marker("a white outline", "frame", 0.14),
    Marker("a white letter R", "R", 0.12),
    Marker("a white letter L", "L", 0.16),
    Marker("the white letters AP", "AP", 0.10),
    Marker("a chequered tag", "chequer", 0.10),
    Marker("a black square", "square", 0.125, _BLACK),
    Marker("a black letter R", "R", 0.12, _BLACK),
)
COLOURED_MARKERS = tuple(
    Marker(f"a {name} square", "square", 0.10, colour)
    for name, colour in (("red", (1, 0, 0)), ("green", (0, 1, 0)), ("blue", (0, 0, 1)))
)


def _corners(inset: float) -> tuple[Place, ...]:
    return tuple(
        Place(f"{vertical} {horizontal} corner", down, across)
        for vertical, down in (("top", inset), ("bottom", 1 - inset))
        for horizontal, across in (("left", inset), ("right", 1 - inset))
    )


_EDGES = (
    Place("top edge", 0.03, 0.5),
    Place("bottom edge", 0.97, 0.5),
    Place("left edge", 0.5, 0.03),
    Place("right edge", 0.5, 0.97),
)
ALL_AROUND = (*_corners(0.04), *_EDGES)
PLACES = (*_corners(0.02), *_corners(0.08), *_EDGES)


_RARER_MARKERS = (
    Marker("a thin white line", "line", 0.03),
    Marker("a white ring", "ring", 0.12),
    Marker("a white triangle", "triangle", 0.12),
    Marker("a white letter P", "P", 0.12),
)


def moved(paste: Paste) -> list[Paste]:
    (place,) = paste.places
    steps = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]
    positions = np.clip(np.add((place.down, place.across), 0.02 * np.array(steps)), 0, 1).round(2)
    return [Paste(paste.marker, (Place(place.name, *at),)) for at in positions.tolist()]


def reshaped(paste: Paste, markers: Sequence[Marker]) -> list[Paste]:
    return [Paste(marker, paste.places) for marker in (*markers, *_RARER_MARKERS)]


def resized(paste: Paste) -> list[Paste]:
    heights = (min(0.2, paste.marker.height * factor) for factor in (0.6, 0.8, 1.2, 1.4))
    return [Paste(replace(paste.marker, height=at), paste.places) for at in heights]


def pasted(image: Floats, paste: Paste) -> Floats:
    marker = paste.marker
    colour = np.array(marker.colour, np.float32)[:, None, None]
    if (colour == colour[0]).all():
        colour = colour[:1]
    ink = _stencil(marker, image.shape[1:])
    spots = [_spot(place, ink, image) for place in paste.places]
    if paste.as_control:
        colour = 1 - colour
        spots = [max(spots, key=lambda at: np.abs(image[:, *at] - colour).mean())]
    edited = np.repeat(image, max(1, len(colour) // len(image)), axis=0)
    # A tag has a ground of its own, where a letter lets the image show through.
    cover = 1 if marker.shape == "chequer" else ink
    for spot in spots:
        edited[:, *spot] = (
            edited[:, *spot] * (1 - cover) + colour * ink + (1 - colour) * (cover - ink)
        )
    return edited


def grafted(image: Floats, donor: Floats, taken: Booleans) -> Floats:
    """With a soft seam, which lies outside what is kept."""
    reach = max(1, round(_FEATHER * min(taken.shape) / 2))
    share = _mean_nearby(_mean_nearby(~taken, reach) < 1e-6, reach).astype(np.float32)
    return image * (1 - share) + donor * share


def within(boxes: tuple[Box, ...], rows: int, columns: int) -> Booleans:
    inside = np.zeros((rows, columns), bool)
    for top, left, bottom, right in boxes:
        down = slice(round(top * rows), round(bottom * rows))
        inside[down, round(left * columns) : round(right * columns)] = True
    return inside


def outside(mask: Booleans) -> Booleans:
    """Beyond a margin, and not between two parts of the mask as the heart is between the lungs."""
    spanned = np.maximum.accumulate(mask, axis=1)
    spanned &= np.maximum.accumulate(mask[:, ::-1], axis=1)[:, ::-1]
    return _mean_nearby(spanned, max(1, round(_MASK_MARGIN * min(mask.shape)))) < 1e-6


def _mean_nearby(values: Booleans, reach: int) -> Floats:
    down, across = (
        np.abs(np.subtract.outer(np.arange(side), np.arange(side))) <= reach
        for side in values.shape
    )
    return np.asarray(down / down.sum(1, keepdims=True) @ values @ (across / across.sum(0)))


def _stencil(marker: Marker, size: tuple[int, ...]) -> Floats:
    if marker.shape in ("dot", "ring"):
        radius = np.hypot(*np.ogrid[-1:1:32j, -1:1:32j])
        pattern = (radius <= 1) & (radius >= 0.7 * (marker.shape == "ring"))
    elif marker.shape in _PATTERNS:
        pattern = _bits(_PATTERNS[marker.shape])
    else:
        spaced = [np.pad(_bits(_GLYPHS[letter]), ((0, 0), (0, 1))) for letter in marker.shape]
        pattern = np.hstack(spaced)[:, :-1]
    height = max(2, round(marker.height * min(size)))
    width = min(size[1], max(2, round(height * pattern.shape[1] / pattern.shape[0])))
    rows, columns = (
        np.arange(wanted * _FINER) * side // (wanted * _FINER)
        for wanted, side in zip((height, width), pattern.shape, strict=True)
    )
    fine = pattern[np.ix_(rows, columns)].reshape(height, _FINER, width, _FINER)
    return np.asarray(fine.mean(axis=(1, 3)), np.float32)


def _bits(drawing: str) -> Booleans:
    return np.array([[point == "#" for point in line] for line in drawing.split()])


def _spot(place: Place, ink: Floats, image: Floats) -> tuple[slice, slice]:
    top = round(place.down * (image.shape[1] - ink.shape[0]))
    left = round(place.across * (image.shape[2] - ink.shape[1]))
    return slice(top, top + ink.shape[0]), slice(left, left + ink.shape[1])
