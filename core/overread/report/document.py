"""Setting a report's parts on pages."""

import io
import itertools
from collections.abc import Callable, Iterator, Mapping

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate, Paragraph, TableStyle
from reportlab.platypus.tableofcontents import TableOfContents

from overread.domain.palette import LIGHT
from overread.domain.settings import Paper
from overread.domain.wording import DISCLAIMER
from overread.report.embedding import embedded
from overread.report.fonts import REGULAR, register_fonts
from overread.report.layout import MARGIN, STYLES, WIDTH, contents_level

PAGE_SIZES: dict[Paper, tuple[float, float]] = {"a4": A4, "letter": LETTER}


class _Document(BaseDocTemplate):
    _has_chapters: bool
    _numbers: Iterator[int]

    def afterFlowable(self, flowable: Flowable) -> None:
        level = contents_level(flowable)
        if level is None or not isinstance(flowable, Paragraph):
            return
        # A short report has headings and no chapters, and an outline must begin at its top.
        self._has_chapters = self._has_chapters or level == 0
        anchor = f"heading-{next(self._numbers)}"
        self.canv.bookmarkPage(anchor)
        self.canv.addOutlineEntry(flowable.getPlainText(), anchor, level * self._has_chapters)
        self.notify("TOCEntry", (level, flowable.text, self.page, anchor))

    def beforeDocument(self) -> None:
        self._has_chapters = False
        self._numbers = itertools.count()


def contents() -> Flowable:
    table = TableOfContents(dotsMinLevel=0)
    table.levelStyles = [STYLES["contents_chapter"], STYLES["contents_heading"]]
    table.tableStyle = TableStyle([("FONTNAME", (0, 0), (-1, -1), REGULAR)], table.tableStyle)
    return table


def build_pdf(
    story: list[Flowable],
    title: str,
    reference: str,
    *,
    paper: Paper = "a4",
    on_page_one: Callable[[Canvas, float], None] | None = None,
    attachments: Mapping[str, bytes] | None = None,
) -> bytes:
    """The text is as wide on either paper, so that tables and charts need one layout."""
    register_fonts()
    width, height = PAGE_SIZES[paper]
    left = (width - WIDTH) / 2

    def footer(canvas: Canvas, document: BaseDocTemplate) -> None:
        canvas.setFont(REGULAR, 7.5)
        canvas.setFillColor(HexColor(LIGHT.muted))
        canvas.drawString(left, 28, DISCLAIMER)
        canvas.drawRightString(left + WIDTH, 28, f"{reference}  ·  page {document.page}")
        if on_page_one and document.page == 1:
            on_page_one(canvas, width)

    buffer = io.BytesIO()
    frame = Frame(left, MARGIN, WIDTH, height - 2 * MARGIN, 0, 0, 0, 0)
    document = _Document(
        buffer,
        pagesize=(width, height),
        pageTemplates=[PageTemplate(frames=[frame], onPage=footer)],
        title=title,
        author="Overread",
        subject="Quality assurance of imaging AI",
        creator="Overread",
        lang="en-GB",
        # Otherwise the file refers to Helvetica, which is not embedded.
        initialFontName=REGULAR,
    )
    # It goes over the story again only if there is a table of contents.
    document.multiBuild(story)
    return embedded(buffer.getvalue(), vars(document.canv).get("placed", {}), attachments or {})
