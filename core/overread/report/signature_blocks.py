"""The visible blocks in which a report's author and then its approver sign."""

import warnings
from datetime import datetime
from io import BytesIO

from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, KeepInFrame

from overread.domain.errors import InputError
from overread.domain.palette import LIGHT
from overread.domain.signature import ROLE_MEANINGS, Role, Signer, Verification
from overread.report.fonts import REGULAR, register_fonts
from overread.report.layout import MARGIN, WIDTH, shortened, text
from overread.report.signing import FIELDS, Box, Key, sign_pdf

with warnings.catch_warnings(action="ignore"):
    from pyhanko.pdf_utils.reader import PdfFileReader

BLOCK_HEIGHT = 74
_BLOCK_WIDTH = int(WIDTH / 2) - 5


def boxes(page_width: float) -> dict[Role, Box]:
    """At the foot of page one."""
    left, bottom = round((page_width - WIDTH) / 2), round(MARGIN)
    starts = (left, left + round(WIDTH) - _BLOCK_WIDTH)
    return {
        role: (start, bottom, start + _BLOCK_WIDTH, bottom + BLOCK_HEIGHT)
        for role, start in zip(FIELDS, starts, strict=True)
    }


def draw_empty_blocks(canvas: Canvas, page_width: float) -> None:
    """The signature's own picture later covers each."""
    for role, (left, bottom, _, _) in boxes(page_width).items():
        _draw(canvas, left, bottom, role, [text("Not signed", "verdict")])


def sign_block(pdf: bytes, key: Key, role: Role, note: str = "") -> bytes:
    reason = f"{ROLE_MEANINGS[role]}. {note}".strip()
    return sign_pdf(pdf, key, reason, (role, _picture(key.identity, role, note)))


def check_approvable(found: Verification, approver: Signer) -> None:
    if not found.intact:
        raise InputError(f"It cannot be approved. {found.message}")
    if earlier := next((at for at in found.signers if at.role == "approver"), None):
        raise InputError(f"{earlier.name} has already approved this report.")
    if found.awaiting != ("approver",):
        raise InputError(
            "This PDF has no block that awaits an approver. Only a committee report has one; "
            "write it with `overread committee`."
        )
    if approver.workstation_key:
        raise InputError(
            "An approver is a person, and the workstation key names none. Sign with a personal "
            "key or token. If your hospital issues none, `overread key create` makes one."
        )
    if any(at.name.casefold() == approver.name.casefold() for at in found.signers):
        raise InputError(f"{approver.name} is the author. Someone else must approve the report.")


def title_of(pdf: bytes) -> str:
    facts = PdfFileReader(BytesIO(pdf)).document_meta_view
    return shortened(" ".join(str(facts.title or "Report").split()), 160)


def _picture(signer: Signer, role: Role, note: str) -> bytes:
    register_fonts()
    when = f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}, by the signing PC's clock"
    lines: list[Flowable] = [
        text(signer.name, "signer"),
        text(f"Signed digitally on {when}", "figure"),
        text(f"Issued by {signer.issuer}", "change"),
        *([text(f"Note: {note}", "figure")] if note else []),
    ]
    output = BytesIO()
    canvas = Canvas(output, (_BLOCK_WIDTH, BLOCK_HEIGHT), initialFontName=REGULAR)  # type: ignore[arg-type]
    _draw(canvas, 0, 0, role, lines)
    canvas.save()
    return output.getvalue()


def _draw(canvas: Canvas, left: float, bottom: float, role: Role, lines: list[Flowable]) -> None:
    canvas.setFillColor(HexColor("#ffffff"))
    canvas.setStrokeColor(HexColor(LIGHT.muted))
    canvas.setLineWidth(0.6)
    canvas.rect(left + 0.5, bottom + 0.5, _BLOCK_WIDTH - 1, BLOCK_HEIGHT - 1, fill=1)
    content: list[Flowable] = [text(f"{FIELDS[role]}: {ROLE_MEANINGS[role].lower()}", "head")]
    inside = KeepInFrame(_BLOCK_WIDTH, BLOCK_HEIGHT, [*content, *lines], mode="shrink")
    Frame(left, bottom, _BLOCK_WIDTH, BLOCK_HEIGHT, 7, 4, 7, 5).addFromList([inside], canvas)
