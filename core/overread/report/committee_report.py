"""The committee's PDF: one page to decide on, then the evidence, with the figures attached."""

from collections.abc import Iterator

from reportlab.platypus import Flowable, PageBreak

from overread.domain.signature import Signer
from overread.domain.version import __version__
from overread.jobs.committee_orders import CommitteeReport
from overread.report import committee_chapters as chapters
from overread.report.closing import signed_record
from overread.report.committee_page_one import page_one
from overread.report.document import PAGE_SIZES, build_pdf, contents
from overread.report.explanation_report import Printer
from overread.report.layout import MARGIN, chapter, first_page, text
from overread.report.sections import set_section
from overread.report.signature_blocks import BLOCK_HEIGHT, boxes, draw_empty_blocks
from overread.report.signing import with_blocks

_SIGNING = (
    "The approver signs the same file after the author. The times of signing are those of the "
    "signing PCs' clocks. overread history --seal shows whether the workspace's history up to "
    "this report is still as it was."
)


def committee_pdf(report: CommitteeReport, printer: Printer, author: Signer) -> bytes:
    """With its two blocks still empty."""
    dossier = report.dossier
    width, height = PAGE_SIZES[report.paper]
    room = height - 2 * MARGIN - BLOCK_HEIGHT - 8
    story = [
        first_page(page_one(dossier, report.summary), room),
        PageBreak(),
        text("Contents", "title"),
        contents(),
        *chapters.acceptance(dossier),
        *chapters.monitoring(dossier),
        *chapters.audits(dossier),
        *chapters.explanations(report.explained, printer),
        *chapters.repairs(dossier),
        *chapter("Change history"),
        *(part for section in report.history if section.rows for part in set_section(section)),
        *_closing(report, author),
    ]
    pdf = build_pdf(
        story,
        report.title,
        f"Committee report {dossier.run}",
        paper=report.paper,
        on_page_one=draw_empty_blocks,
        attachments=report.attachments,
    )
    return with_blocks(pdf, boxes(width))


def _closing(report: CommitteeReport, author: Signer) -> Iterator[Flowable]:
    dossier = report.dossier
    yield from chapter("Limits and record")
    yield from (text(limit.replace("`", ""), "bullet") for limit in report.summary.limits)
    for title, passage in (
        ("Intended use", dossier.entry.intended_use),
        ("Stop rule", dossier.entry.stop_rule),
    ):
        yield from [text(title, "subheading")] * bool(passage)
        yield from map(text, passage.splitlines())
    rows: list[tuple[str, str | Flowable]] = [
        ("Attached", ", ".join(sorted(report.attachments))),
        ("History", "; ".join(dossier.chain.faults) or "Unbroken"),
        ("Its seal", text(dossier.chain.seal or "none", "mono")),
        ("Run", f"{dossier.run}, Overread {__version__}"),
    ]
    yield signed_record(rows, author, remark=_SIGNING)
