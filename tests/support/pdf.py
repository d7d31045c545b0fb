from pypdf import PdfReader


def pdf_text(path):
    """One string a page, with line breaks as spaces."""
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]
