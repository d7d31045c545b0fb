"""A table of many figures: close-set, and aligned on the right."""

from collections.abc import Sequence

from reportlab.lib.colors import HexColor
from reportlab.platypus import Flowable, Table

from overread.domain.palette import LIGHT
from overread.report.fonts import BOLD, REGULAR
from overread.report.layout import WIDTH


def number_table(
    header: Sequence[str | Flowable],
    rows: Sequence[Sequence[str | Flowable]],
    shares: Sequence[float],
) -> Table:
    """Strings are set as they are, which is quick. A user's text must come as a paragraph."""
    return Table(
        [list(row) for row in (header, *rows)],
        colWidths=[WIDTH * share / sum(shares) for share in shares],
        repeatRows=1,
        spaceAfter=4,
        style=[
            ("FONT", (0, 0), (-1, -1), REGULAR, 7.3, 9.4),
            ("FONT", (0, 0), (-1, 0), BOLD, 7.3, 9.4),
            ("TEXTCOLOR", (0, 0), (-1, -1), HexColor(LIGHT.text)),
            ("TEXTCOLOR", (0, 0), (-1, 0), HexColor(LIGHT.muted)),
            ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
            *((f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT")),
            *((f"{side}PADDING", (0, 0), (-1, -1), 1) for side in ("TOP", "BOTTOM")),
            ("LINEBELOW", (0, 0), (-1, -1), 0.3, HexColor(LIGHT.line)),
        ],
    )
