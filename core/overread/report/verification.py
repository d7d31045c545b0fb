"""Checks a signed PDF against the given roots only: no network, no system trust store."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from overread.domain.errors import InputError
from overread.domain.signature import Signer, Verification
from overread.report.envelope import stated_digest, wrapping_is_untouched
from overread.report.keys import identify, unfit_to_sign
from overread.report.signing import FIELDS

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
    return verify_content(read_file(path, "The file"), roots)


def verify_content(content: bytes, roots: Sequence[Path]) -> Verification:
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


def read_file(path: Path, role: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{role} {path} cannot be read ({error.strerror}). Check its path."
        ) from error


def _load_roots(path: Path) -> list[Certificate]:
    content = read_file(path, "The root certificate")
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
    reader = PdfFileReader(BytesIO(content))
    signatures = reader.embedded_regular_signatures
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
    empty = {name for name, _, _ in enumerate_sig_fields(reader, filled_status=False)}
    awaiting = tuple(role for role, name in FIELDS.items() if name in empty)
    sentences += [f"The {role} has not signed." for role in awaiting]
    if stated_digest(signatures[-1]) is None:
        sentences.append(
            "The last signature was made by another program, so the unsigned bytes that wrap "
            "it could not be checked."
        )
    sentences.append(
        "The signing time is that of the signing PC's clock. Revocation was not checked."
    )
    trusted = all(signer.trusted for signer in signers)
    message = " ".join(sentences)
    return Verification(
        intact=True, trusted=trusted, signers=signers, message=message, awaiting=awaiting
    )


def _describe(check: _Check) -> str:
    when = f" at {check.signer.signed_at}" if check.signer.signed_at else ""
    standing = f"not trusted: its certificate {check.distrust}" if check.distrust else "trusted"
    role = f", as {check.signer.role}," if check.signer.role else ""
    return f"It was signed by {check.signer.name}{role}{when}; that signature is {standing}."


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
    if not (status.intact and status.valid and wrapping_is_untouched(signature, content)):
        change = _CHANGED
    elif is_last:
        change = None if status.coverage == SignatureCoverageLevel.ENTIRE_FILE else _EXTENDED
    elif not status.docmdp_ok:
        change = _EXTENDED
    else:
        change = _STAMPED if _later_field_is_visible(signature) else None

    certificate = x509.load_der_x509_certificate(signature.signer_cert.dump())
    distrust = unfit_to_sign(certificate)
    if distrust is None and not status.trusted:
        distrust = "has no valid chain to a root that is trusted here"
    signed_at = status.signer_reported_dt.isoformat() if status.signer_reported_dt else None
    role = next((role for role, name in FIELDS.items() if name == signature.field_name), None)
    signer = identify(certificate).model_copy(update={"signed_at": signed_at, "role": role})
    return _Check(signer, change, distrust)


def _later_field_is_visible(signature: EmbeddedPdfSignature) -> bool:
    """PAdES lets a later signer draw anywhere, even over the verdict. We allow only the blocks
    that were there to be signed, which pyHanko has found unmoved."""
    as_signed = signature.reader.get_historical_resolver(signature.signed_revision)
    known = {name for name, _, _ in enumerate_sig_fields(as_signed)}
    for name, _, reference in enumerate_sig_fields(signature.reader):
        if name in known:
            continue
        field = reference.get_object()
        if "/Kids" in field:  # an invisible signature has no need of separate widgets
            return True
        if "/Rect" in field:
            left, bottom, right, top = field["/Rect"]
            if left != right and bottom != top:
                return True
    return False
