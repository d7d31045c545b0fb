"""The look of a report: type, tables and pictures. All text passed in is plain."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch, mm
from reportlab.platypus import (
    CondPageBreak,
    Flowable,
    Image,
    KeepInFrame,
    Paragraph,
    Table,
)

from overread.charts.canvas import Drawing, render_pdf
from overread.domain.audit import Verdict
from overread.domain.palette import LIGHT, VERDICT_SIGNS
from overread.report.embedding import Drawn
from overread.report.fonts import BOLD, MONO, REGULAR, markup

MARGIN = 18 * mm
WIDTH, HEIGHT = A4[0] - 2 * MARGIN, A4[1] - 2 * MARGIN
_LEAST_PART_OF_A_ROW = 60
_LONGEST_QUOTE = 400
_ROOM_FOR_A_CHAPTER = 300

Content = str | Flowable | list[Flowable]


def _style(
    size: float, font: str = REGULAR, colour: str = LIGHT.text, **more: Any
) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=font, fontSize=size, leading=size * 1.38, textColor=HexColor(colour), **more
    )


STYLES = {
    "kicker": _style(9, BOLD, LIGHT.accent),
    "title": _style(19, BOLD, spaceAfter=8),
    "chapter": _style(17, BOLD, LIGHT.accent, spaceBefore=22, spaceAfter=6, keepWithNext=True),
    "heading": _style(13, BOLD, spaceBefore=16, spaceAfter=6, keepWithNext=True),
    "subheading": _style(10, BOLD, spaceBefore=9, spaceAfter=3, keepWithNext=True),
    "above_long_table": _style(10, BOLD, spaceBefore=9, spaceAfter=3),
    "verdict": _style(12.5, BOLD, spaceAfter=3),
    "decision": _style(11, spaceAfter=7),
    "point": _style(8, spaceAfter=2, leftIndent=11, bulletFontName=REGULAR),
    "signer": _style(9.5, BOLD),
    "body": _style(9.2, spaceAfter=3),
    "bullet": _style(9.2, spaceAfter=3, leftIndent=11, bulletFontName=REGULAR),
    "small": _style(7.8, colour=LIGHT.muted, spaceBefore=1, spaceAfter=3),
    "cell": _style(8),
    "head": _style(8, BOLD, LIGHT.muted),
    "figure": _style(7.3),
    "change": _style(6.8, colour=LIGHT.muted),
    "mono": _style(7.3, MONO),
    "contents_chapter": _style(10, BOLD, spaceBefore=4),
    "contents_heading": _style(8.6, leftIndent=12),
}


def text(words: str, style: str = "body") -> Paragraph:
    chosen = STYLES[style]
    bullet = "•" if style in ("bullet", "point") else None
    return Paragraph(markup(words, chosen.fontName), chosen, bulletText=bullet)


def chapter(words: str) -> list[Flowable]:
    return [CondPageBreak(_ROOM_FOR_A_CHAPTER), text(words, "chapter")]


def contents_level(part: Flowable) -> int | None:
    """How deep in a table of contents it stands, if it is a heading."""
    style, headings = getattr(part, "style", None), (STYLES["chapter"], STYLES["heading"])
    return next((level for level, each in enumerate(headings) if each is style), None)


def shortened(words: str, longest: int = _LONGEST_QUOTE) -> str:
    return words[:longest] + "…" * (len(words) > longest)


def judged(verdict: Verdict, words: str, style: str) -> Paragraph:
    sign = markup(VERDICT_SIGNS[verdict], BOLD)
    body = markup(words, STYLES[style].fontName)
    return Paragraph(f'<font color="{LIGHT.verdicts[verdict]}">{sign}</font> {body}', STYLES[style])


def table(
    header: Sequence[str] | None, rows: Sequence[Sequence[Content]], shares: Sequence[float]
) -> Table:
    cells = [[text(at, "cell") if isinstance(at, str) else at for at in row] for row in rows]
    head = [[text(title, "head") for title in header]] if header else []
    return Table(
        [*head, *cells],
        colWidths=[WIDTH * share / sum(shares) for share in shares],
        repeatRows=len(head),
        # A user's text can make one row taller than a page. Shorter rows stay whole.
        splitInRow=_LEAST_PART_OF_A_ROW,
        spaceAfter=4,
        style=[
            ("FONTNAME", (0, 0), (-1, -1), REGULAR),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("LEFTPADDING", (0, 0), (-1, -1), 0),
            ("TOPPADDING", (0, 0), (-1, -1), 2),
            ("BOTTOMPADDING", (0, 0), (-1, -1), 3),
            ("LINEBELOW", (0, 0), (-1, -1), 0.4, HexColor(LIGHT.line)),
        ],
    )


def facts(rows: Sequence[tuple[str, str | Flowable]]) -> Table:
    return table(None, [(text(name, "head"), value) for name, value in rows], (1, 4.6))


def banner(verdict: Verdict, content: list[Flowable]) -> Table:
    colour = LIGHT.verdicts[verdict]
    return Table(
        [[content]],
        colWidths=[WIDTH],
        spaceAfter=8,
        style=[
            ("FONTNAME", (0, 0), (-1, -1), REGULAR),
            ("BACKGROUND", (0, 0), (-1, -1), HexColor(LIGHT.tint(colour, 0.09))),
            ("LINEBEFORE", (0, 0), (0, -1), 3, HexColor(colour)),
            *((f"{side}PADDING", (0, 0), (-1, -1), 9) for side in ("LEFT", "TOP", "BOTTOM")),
        ],
    )


def side_by_side(cells: Sequence[Flowable | list[Flowable]], columns: int) -> Table:
    padded: list[Any] = [*cells, *[""] * (-len(cells) % columns)]
    return Table(
        [padded[start : start + columns] for start in range(0, len(padded), columns)],
        colWidths=[WIDTH / columns] * columns,
        style=[
            ("FONTNAME", (0, 0), (-1, -1), REGULAR),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("LEFTPADDING", (0, 0), (-1, -1), 0),
        ],
    )


def first_page(parts: Iterable[Flowable], height: float = HEIGHT) -> Flowable:
    content = list(parts)
    for part in content:
        # A page that has to shrink would otherwise centre its tables under their headings.
        part.hAlign = "LEFT"
    return KeepInFrame(WIDTH, height, content, mode="shrink")


def chart(draw: Drawing, width: float, height: float) -> Flowable:
    return Drawn(render_pdf(draw, (width / inch, height / inch), LIGHT), width, height)


def picture(png: bytes, side: float) -> Image:
    image = Image(io.BytesIO(png), side, side, kind="proportional", hAlign="LEFT")
    image.spaceAfter = 3
    return image
