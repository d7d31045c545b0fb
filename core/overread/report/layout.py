"""The look of a report: page, type, tables and pictures. All text passed in is plain."""

import io
from collections.abc import Sequence
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch, mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    Image,
    PageTemplate,
    Paragraph,
    Table,
)

from overread.charts.canvas import Drawing, render
from overread.domain.audit import Verdict
from overread.domain.palette import LIGHT, VERDICT_SIGNS
from overread.domain.wording import DISCLAIMER
from overread.report.fonts import BOLD, MONO, REGULAR, markup, register_fonts

_MARGIN = 18 * mm
WIDTH, HEIGHT = A4[0] - 2 * _MARGIN, A4[1] - 2 * _MARGIN
_CHART_DPI = 220
_LEAST_PART_OF_A_ROW = 60
_LONGEST_QUOTE = 400

Content = str | Flowable | list[Flowable]


def _style(
    size: float, font: str = REGULAR, colour: str = LIGHT.text, **more: Any
) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=font, fontSize=size, leading=size * 1.38, textColor=HexColor(colour), **more
    )


_STYLES = {
    "kicker": _style(9, BOLD, LIGHT.accent),
    "title": _style(19, BOLD, spaceAfter=8),
    "heading": _style(13, BOLD, spaceBefore=16, spaceAfter=6, keepWithNext=True),
    "subheading": _style(10, BOLD, spaceBefore=9, spaceAfter=3, keepWithNext=True),
    "above_long_table": _style(10, BOLD, spaceBefore=9, spaceAfter=3),
    "verdict": _style(12.5, BOLD, spaceAfter=3),
    "body": _style(9.2, spaceAfter=3),
    "bullet": _style(9.2, spaceAfter=3, leftIndent=11, bulletFontName=REGULAR),
    "small": _style(7.8, colour=LIGHT.muted, spaceBefore=1, spaceAfter=3),
    "cell": _style(8),
    "head": _style(8, BOLD, LIGHT.muted),
    "figure": _style(7.3),
    "change": _style(6.8, colour=LIGHT.muted),
    "mono": _style(7.3, MONO),
}


def text(words: str, style: str = "body") -> Paragraph:
    chosen = _STYLES[style]
    bullet = "•" if style == "bullet" else None
    return Paragraph(markup(words, chosen.fontName), chosen, bulletText=bullet)


def shortened(words: str, longest: int = _LONGEST_QUOTE) -> str:
    return words[:longest] + "…" * (len(words) > longest)


def judged(verdict: Verdict, words: str, style: str) -> Paragraph:
    sign = markup(VERDICT_SIGNS[verdict], BOLD)
    body = markup(words, _STYLES[style].fontName)
    return Paragraph(
        f'<font color="{LIGHT.verdicts[verdict]}">{sign}</font> {body}', _STYLES[style]
    )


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


def chart(draw: Drawing, width: float, height: float) -> Image:
    png = render(draw, (width / inch, height / inch), _CHART_DPI, LIGHT).png
    return Image(io.BytesIO(png), width, height)


def picture(png: bytes, side: float) -> Image:
    image = Image(io.BytesIO(png), side, side, kind="proportional", hAlign="LEFT")
    image.spaceAfter = 3
    return image


def build_pdf(story: list[Flowable], title: str, reference: str) -> bytes:
    register_fonts()

    def footer(canvas: Canvas, document: BaseDocTemplate) -> None:
        canvas.setFont(REGULAR, 7.5)
        canvas.setFillColor(HexColor(LIGHT.muted))
        canvas.drawString(_MARGIN, 10 * mm, DISCLAIMER)
        canvas.drawRightString(_MARGIN + WIDTH, 10 * mm, f"{reference}  ·  page {document.page}")

    buffer = io.BytesIO()
    frame = Frame(_MARGIN, _MARGIN, WIDTH, HEIGHT, 0, 0, 0, 0)
    BaseDocTemplate(
        buffer,
        pagesize=A4,
        pageTemplates=[PageTemplate(frames=[frame], onPage=footer)],
        title=title,
        author="Overread",
        subject="Quality assurance of imaging AI",
        creator="Overread",
        lang="en-GB",
        # Otherwise the file refers to Helvetica, which is not embedded.
        initialFontName=REGULAR,
    ).build(story)
    return buffer.getvalue()
