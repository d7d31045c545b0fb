"""Adds a PAdES signature to a PDF, without any network."""

import hashlib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO

from asn1crypto import keys, x509
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from overread.domain.signature import Role
from overread.report.keys import SigningKey
from overread.report.token import TokenKey

# pyHanko imports DSA, whose deprecation would be printed at every start.
with warnings.catch_warnings(action="ignore"):
    from pyhanko.pdf_utils.content import PdfContent
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.layout import AxisAlignment, BoxConstraints, SimpleBoxLayoutRule
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign import fields
    from pyhanko.sign.pkcs11 import PKCS11Signer
    from pyhanko.sign.signers.pdf_byterange import BuildProps
    from pyhanko.sign.signers.pdf_cms import Signer, SimpleSigner
    from pyhanko.sign.signers.pdf_signer import PdfSignatureMetadata, PdfSigner
    from pyhanko.stamp import StaticStampStyle
    from pyhanko_certvalidator.registry import SimpleCertificateStore

Key = SigningKey | TokenKey
Box = tuple[int, int, int, int]
"""Left, bottom, right and top, in points."""
PROGRAM = "Overread"
FIELDS: dict[Role, str] = {"author": "Author", "approver": "Approver"}


def certificates_digest(certificates: Iterable[x509.Certificate]) -> str:
    encoded = sorted(certificate.dump() for certificate in certificates)
    return hashlib.sha256(b"".join(encoded)).hexdigest()


def with_blocks(pdf: bytes, boxes: Mapping[Role, Box]) -> bytes:
    """Empty blocks on page one. The first signature covers where they lie, so none can move."""
    writer, output = IncrementalPdfFileWriter(BytesIO(pdf)), BytesIO()
    for role, box in boxes.items():
        fields.append_signature_field(writer, fields.SigFieldSpec(FIELDS[role], box=box))
    writer.write(output)
    return output.getvalue()


def sign_pdf(pdf: bytes, key: Key, reason: str, block: tuple[Role, bytes] | None = None) -> bytes:
    """Others may still sign after it. It is invisible, unless it fills a block with a PDF page."""
    own, *issuers = (
        x509.Certificate.load(certificate.public_bytes(Encoding.DER))
        for certificate in dict.fromkeys((key.certificate, *key.issuers))  # each once
    )
    writer, output = IncrementalPdfFileWriter(BytesIO(pdf)), BytesIO()
    with _signer(key, own, issuers) as signer:
        metadata = PdfSignatureMetadata(
            field_name=FIELDS[block[0]] if block else _free_name(writer),
            md_algorithm="sha256",
            subfilter=fields.SigSeedSubFilter.PADES,
            reason=reason,
            name=key.identity.name,
            # PAdES leaves the issuers' certificates unsigned. This puts their digest among the
            # signed bytes, so that a change to them is noticed too.
            app_build_props=BuildProps(PROGRAM, certificates_digest([own, *signer.cert_registry])),
        )
        PdfSigner(metadata, signer, stamp_style=_stamp(block[1]) if block else None).sign_pdf(
            writer, existing_fields_only=block is not None, output=output
        )
    return output.getvalue()


@contextmanager
def _signer(key: Key, own: x509.Certificate, issuers: list[x509.Certificate]) -> Iterator[Signer]:
    if isinstance(key, TokenKey):
        with key.unlocked() as session:
            # Many tokens offer ECDSA only on a digest that was made outside them.
            is_ec = own.public_key.algorithm == "ec"
            yield PKCS11Signer(
                session, None, own, issuers, key_id=key.key_id, use_raw_mechanism=is_ec
            )
        return
    private_key = key.private_key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
    store = SimpleCertificateStore.from_certs(issuers)
    yield SimpleSigner(own, keys.PrivateKeyInfo.load(private_key), store)


def _free_name(writer: IncrementalPdfFileWriter) -> str:
    taken = {name for name, _, _ in fields.enumerate_sig_fields(writer)}
    number = len(taken) + 1
    while (name := f"Signature{number}") in taken:
        number += 1
    return name


class _Page(PdfContent):
    def __init__(self, pdf: bytes) -> None:
        super().__init__()
        self._pdf = pdf

    def render(self) -> bytes:
        page = self._ensure_writer.import_page_as_xobject(PdfFileReader(BytesIO(self._pdf)))
        self.resources.xobject["/Block"] = page
        _, _, width, height = page.get_object()["/BBox"]
        self.box = BoxConstraints(width=width, height=height)
        return b"/Block Do"


def _stamp(pdf: bytes) -> StaticStampStyle:
    flush = SimpleBoxLayoutRule(AxisAlignment.ALIGN_MIN, AxisAlignment.ALIGN_MIN)
    return StaticStampStyle(border_width=0, background=_Page(pdf), background_layout=flush)
