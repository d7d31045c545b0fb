"""Adds a PAdES signature to a PDF, without any network."""

import hashlib
import warnings
from collections.abc import Iterable
from io import BytesIO

from asn1crypto import keys, x509
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from overread.report.keys import SigningKey

# pyHanko imports DSA, whose deprecation would be printed at every start.
with warnings.catch_warnings(action="ignore"):
    from pyhanko.pdf_utils.generic import NameObject, TextStringObject
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import fields
    from pyhanko.sign.signers.pdf_cms import SimpleSigner
    from pyhanko.sign.signers.pdf_signer import PdfSignatureMetadata, PdfSigner
    from pyhanko_certvalidator.registry import SimpleCertificateStore

# PAdES leaves the issuers' certificates unsigned. This entry of the signature field puts their
# digest among the signed bytes, so that a change to them is noticed too.
CERTIFICATES_ENTRY = NameObject("/OverreadCertificates")


def certificates_digest(certificates: Iterable[x509.Certificate]) -> str:
    encoded = sorted(certificate.dump() for certificate in certificates)
    return hashlib.sha256(b"".join(encoded)).hexdigest()


def sign_pdf(pdf: bytes, key: SigningKey, reason: str) -> bytes:
    """The PDF with an invisible approval signature, after which others may still sign."""
    own, *issuers = (
        x509.Certificate.load(certificate.public_bytes(Encoding.DER))
        for certificate in dict.fromkeys((key.certificate, *key.issuers))  # each once
    )
    private_key = key.private_key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
    store = SimpleCertificateStore.from_certs(issuers)
    signer = SimpleSigner(own, keys.PrivateKeyInfo.load(private_key), store)
    writer = IncrementalPdfFileWriter(BytesIO(pdf))
    metadata = PdfSignatureMetadata(
        field_name=_add_field(writer, certificates_digest([own, *store])),
        md_algorithm="sha256",
        subfilter=fields.SigSeedSubFilter.PADES,
        reason=reason,
        name=key.identity.name,
    )
    output = BytesIO()
    PdfSigner(metadata, signer).sign_pdf(writer, existing_fields_only=True, output=output)
    return output.getvalue()


def _add_field(writer: IncrementalPdfFileWriter, digest: str) -> str:
    taken = {name for name, _, _ in fields.enumerate_sig_fields(writer)}
    number = len(taken) + 1
    while (name := f"Signature{number}") in taken:
        number += 1
    fields.append_signature_field(writer, fields.SigFieldSpec(name))
    _, _, reference = next(fields.enumerate_sig_fields(writer, with_name=name))
    reference.get_object()[CERTIFICATES_ENTRY] = TextStringObject(digest)
    return name
