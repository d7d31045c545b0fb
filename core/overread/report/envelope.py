"""Checking the bytes that wrap one of Overread's signatures, which no signature covers."""

from typing import TYPE_CHECKING

from asn1crypto import cms
from asn1crypto.x509 import Certificate

from overread.report.signing import PROGRAM, certificates_digest

if TYPE_CHECKING:
    from pyhanko.sign.validation.pdf_embedded import EmbeddedPdfSignature


def stated_digest(signature: "EmbeddedPdfSignature") -> str | None:
    """Of the certificates. None if another program made the signature."""
    program = signature.sig_object.get("/Prop_Build", {}).get("/App", {})
    return str(program["/REx"]) if program.get("/Name") == f"/{PROGRAM}" else None


def wrapping_is_untouched(signature: "EmbeddedPdfSignature", content: bytes) -> bool:
    """A signature cannot cover the hole that it sits in, so the hole is rebuilt and compared."""
    if (stated := stated_digest(signature)) is None:
        return True  # another program's layout is unknown, and the message says so
    certificates = [choice.chosen for choice in signature.signed_data["certificates"]]
    if certificates_digest(certificates) != stated:
        return False
    _, start, end, _ = signature.byte_range
    digits = _rebuild_envelope(signature, certificates).hex().upper().ljust(end - start - 2, "0")
    return content[start:end] == f"<{digits}>".encode()


def _rebuild_envelope(signature: "EmbeddedPdfSignature", certificates: list[Certificate]) -> bytes:
    """The CMS structure that sign_pdf writes, from constants and signed values alone."""
    certificate = signature.signer_cert
    is_rsa = certificate.public_key.algorithm == "rsa"
    signer_info = {
        "version": "v1",
        "sid": cms.SignerIdentifier(
            name="issuer_and_serial_number",
            value={"issuer": certificate.issuer, "serial_number": certificate.serial_number},
        ),
        "digest_algorithm": {"algorithm": "sha256"},
        "signed_attrs": cms.CMSAttributes.load(
            signature.signer_info["signed_attrs"].untag().dump()
        ),
        "signature_algorithm": {"algorithm": "sha256_rsa" if is_rsa else "sha256_ecdsa"},
        "signature": signature.signer_info["signature"].native,
    }
    signed_data = {
        "version": "v1",
        "digest_algorithms": [{"algorithm": "sha256"}],
        "encap_content_info": {"content_type": "data"},
        "certificates": certificates,
        "signer_infos": [signer_info],
    }
    return bytes(cms.ContentInfo({"content_type": "signed_data", "content": signed_data}).dump())
