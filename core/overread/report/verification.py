"""Checks a signed PDF against the given roots only: no network, no system trust store."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from asn1crypto import cms
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from overread.domain.errors import InputError
from overread.domain.signature import Signer, Verification
from overread.report.keys import identify, unfit_to_sign
from overread.report.signing import CERTIFICATES_ENTRY, certificates_digest

# pyHanko imports DSA, whose deprecation would be printed at every start.
with warnings.catch_warnings(action="ignore"):
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign.fields import enumerate_sig_fields
    from pyhanko.sign.validation import validate_pdf_signature
    from pyhanko.sign.validation.pdf_embedded import EmbeddedPdfSignature
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko.sign.validation.status import SignatureCoverageLevel
    from pyhanko_certvalidator import ValidationContext

# pyHanko logs a traceback for each untrusted or damaged signature. Here those are answers.
for _library in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_library).addHandler(logging.NullHandler())
    logging.getLogger(_library).propagate = False

_CHANGED = "The file was changed after it was signed."
_EXTENDED = "Something was added to the file after it was signed."
_STAMPED = "A later signature put a visible stamp on a page, which may hide what was signed."


@dataclass(frozen=True)
class _Check:
    """What was found about one signature."""

    signer: Signer
    change: str | None
    distrust: str | None


def verify_pdf(path: Path, roots: Sequence[Path]) -> Verification:
    content = _read(path, "The file")
    anchors = [certificate for root in roots for certificate in _load_roots(root)]
    if b"%PDF-" not in content[:1024]:
        return _refusal("The file is not a PDF, or its beginning is damaged.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _verify(content, anchors)
    except Exception:  # on damaged bytes the PDF and ASN.1 parsers raise every kind there is
        return _refusal("The file or its signature is damaged, so it cannot be verified.")


def _refusal(message: str) -> Verification:
    return Verification(intact=False, trusted=False, signers=(), message=message)


def _read(path: Path, role: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{role} {path} cannot be read ({error.strerror}). Check its path."
        ) from error


def _load_roots(path: Path) -> list[Certificate]:
    content = _read(path, "The root certificate")
    try:
        if b"-----BEGIN" in content:
            found = x509.load_pem_x509_certificates(content)
        else:
            found = [x509.load_der_x509_certificate(content)]
    except (ValueError, x509.InvalidVersion) as error:
        raise InputError(
            f"{path} is not a certificate. Give the root certificate as a PEM or DER file."
        ) from error
    return [Certificate.load(certificate.public_bytes(Encoding.DER)) for certificate in found]


def _verify(content: bytes, anchors: list[Certificate]) -> Verification:
    signatures = PdfFileReader(BytesIO(content)).embedded_regular_signatures
    if not signatures:
        return _refusal("The PDF has no signature: it was never signed, or it has been altered.")
    checks = [_check(each, content, anchors, each is signatures[-1]) for each in signatures]
    change = next((check.change for check in checks if check.change), None)
    signers = tuple(
        check.signer.model_copy(
            update={"intact": not check.change, "trusted": not change and not check.distrust}
        )
        for check in checks
    )
    if change:
        return Verification(
            intact=False, trusted=False, signers=signers, message=f"{change} Do not rely on it."
        )
    sentences = ["The file is unchanged since it was signed.", *map(_describe, checks)]
    if CERTIFICATES_ENTRY not in signatures[-1].sig_field:
        sentences.append(
            "The last signature was made by another program, so the unsigned bytes that wrap "
            "it could not be checked."
        )
    sentences.append(
        "The signing time is that of the signing PC's clock. Revocation was not checked."
    )
    trusted = all(signer.trusted for signer in signers)
    return Verification(intact=True, trusted=trusted, signers=signers, message=" ".join(sentences))


def _describe(check: _Check) -> str:
    when = f" at {check.signer.signed_at}" if check.signer.signed_at else ""
    standing = f"not trusted: its certificate {check.distrust}" if check.distrust else "trusted"
    return f"It was signed by {check.signer.name}{when}; that signature is {standing}."


def _check(
    signature: EmbeddedPdfSignature, content: bytes, anchors: list[Certificate], is_last: bool
) -> _Check:
    status = validate_pdf_signature(
        signature,
        # An empty list means that nobody is trusted; None would mean the system's store.
        ValidationContext(trust_roots=anchors, allow_fetching=False),
        key_usage_settings=KeyUsageConstraints(key_usage=set()),  # left to unfit_to_sign
    )
    change: str | None
    if not (status.intact and status.valid and _wrapping_is_untouched(signature, content)):
        change = _CHANGED
    elif is_last:
        change = None if status.coverage == SignatureCoverageLevel.ENTIRE_FILE else _EXTENDED
    elif not status.docmdp_ok:
        change = _EXTENDED
    else:
        change = _STAMPED if _another_field_is_visible(signature) else None

    certificate = x509.load_der_x509_certificate(signature.signer_cert.dump())
    distrust = unfit_to_sign(certificate)
    if distrust is None and not status.trusted:
        distrust = "has no valid chain to a root that is trusted here"
    signed_at = status.signer_reported_dt.isoformat() if status.signer_reported_dt else None
    signer = identify(certificate).model_copy(update={"signed_at": signed_at})
    return _Check(signer, change, distrust)


def _another_field_is_visible(signature: EmbeddedPdfSignature) -> bool:
    """PAdES lets a later signer draw anywhere, even over the verdict."""
    for name, _, reference in enumerate_sig_fields(signature.reader):
        if name == signature.field_name:
            continue
        field = reference.get_object()
        if "/Kids" in field:  # an invisible signature has no need of separate widgets
            return True
        if "/Rect" in field:
            left, bottom, right, top = field["/Rect"]
            if left != right and bottom != top:
                return True
    return False


def _wrapping_is_untouched(signature: EmbeddedPdfSignature, content: bytes) -> bool:
    """A signature cannot cover the hole that it sits in, so the hole is rebuilt and compared."""
    if CERTIFICATES_ENTRY not in signature.sig_field:
        return True  # another program's layout is unknown, and the message says so
    certificates = [choice.chosen for choice in signature.signed_data["certificates"]]
    if certificates_digest(certificates) != signature.sig_field[CERTIFICATES_ENTRY]:
        return False
    _, start, end, _ = signature.byte_range
    digits = _rebuild_envelope(signature, certificates).hex().upper().ljust(end - start - 2, "0")
    return content[start:end] == f"<{digits}>".encode()


def _rebuild_envelope(signature: EmbeddedPdfSignature, certificates: list[Certificate]) -> bytes:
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
