import io

from pypdf import PdfReader
from pypdf.generic import DictionaryObject, StreamObject


def pdf_text(path):
    """One string a page, with line breaks as spaces."""
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def everything_in_pdf(content):
    """Its bytes, its text, and every object decoded: metadata, attachments and streams too."""
    reader = PdfReader(io.BytesIO(content))
    parts = [content, *(page.extract_text().encode() for page in reader.pages)]
    for number in range(1, reader.trailer["/Size"]):
        item = reader.get_object(number)
        if isinstance(item, StreamObject):
            parts.append(item.get_data())
        parts.append(repr(dict(item) if isinstance(item, DictionaryObject) else item).encode())
    return b"|".join(parts)
