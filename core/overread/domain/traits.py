"""Where each plain fact of an image lies in its vector of traits."""

TRAITS_VERSION = 5
"""Traits are cached under it, so it changes whenever they do."""

GRID = 6
ZONES = tuple(
    (row, column) for row in range(GRID) for column in range(GRID) if {row, column} & {0, GRID - 1}
)
"""The outer ring of a grid over the image, where markers are put."""

BRIGHTNESS, CONTRAST, COLOUR = 0, 1, 2
BLANK_MARGINS = slice(3, 7)
"""Top, bottom, left and right, as shares of the side."""
EDGE_TONES = slice(7, 11)
MARKS = slice(11, 11 + len(ZONES))
"""For each zone its sharpest small object, bright or dark; zero if none stands out."""
FINGERPRINT = slice(MARKS.stop, MARKS.stop + 256)
"""Of unit length, or all zero if the image is too plain to be recognised."""


def zone_name(row: int, column: int) -> str:
    down = ("top", "", "bottom")[(row > 0) + (row == GRID - 1)]
    across = ("left", "", "right")[(column > 0) + (column == GRID - 1)]
    return f"{down} {across} corner" if down and across else f"{down or across} edge"
