"""Putting drawings and attachments into a PDF that ReportLab has set."""

import mimetypes
import warnings
from collections.abc import Mapping
from io import BytesIO

from reportlab.platypus import Flowable

with warnings.catch_warnings(action="ignore"):
    from pyhanko.pdf_utils import embed, generic
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader

Placed = dict[str, tuple[int, bytes]]
"""By the name that its page calls it, each drawing's page and its own PDF."""


class Drawn(Flowable):
    """A one-page PDF as vectors. ReportLab cannot read one, so it only leaves a name for it."""

    def __init__(self, pdf: bytes, width: float, height: float) -> None:
        super().__init__()
        self._pdf, self.width, self.height, self.hAlign = pdf, width, height, "CENTER"

    def draw(self) -> None:
        placed: Placed = vars(self.canv).setdefault("placed", {})
        name = f"/Drawn{len(placed)}"
        placed[name] = (self.canv.getPageNumber() - 1, self._pdf)
        self.canv.addLiteral(f"{name} Do")


def embedded(pdf: bytes, drawings: Placed, attachments: Mapping[str, bytes]) -> bytes:
    if not (drawings or attachments):
        return pdf
    writer, output = IncrementalPdfFileWriter(BytesIO(pdf)), BytesIO()
    for name, (number, drawing) in drawings.items():
        page, resources = writer.find_page_for_modification(number)
        objects = resources.setdefault(generic.NameObject("/XObject"), generic.DictionaryObject())
        objects[name] = writer.import_page_as_xobject(PdfFileReader(BytesIO(drawing)))
        writer.mark_update(page)
    # A reader searches this list as a sorted one.
    for name, content in sorted(attachments.items()):
        kind = mimetypes.types_map[name[name.rindex(".") :]]
        file = embed.EmbeddedFileObject.from_file_data(writer, content, mime_type=kind)
        embed.embed_file(writer, embed.FileSpec(name, name, embedded_data=file))
    writer.write(output)
    return output.getvalue()
