"""Signing keys: a person's PKCS#12 file, or a key generated for this workstation."""

import os
import secrets
import shutil
import tempfile
import warnings
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from asn1crypto.pkcs12 import Pfx
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from cryptography.x509.oid import NameOID

from overread.domain.errors import InputError
from overread.domain.signature import Signer
from overread.report.certificates import new_key

_WORKSTATION_NAME = "Overread workstation key"
_WORKSTATION_FOLDER = "workstation"
_KEY_FILE = "signer.p12"
_ROOT_FILE = "root.pem"


@dataclass(frozen=True)
class SigningKey:
    private_key: rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey = field(repr=False)
    certificate: x509.Certificate
    issuers: tuple[x509.Certificate, ...]

    @property
    def identity(self) -> Signer:
        return identify(self.certificate)


def identify(certificate: x509.Certificate) -> Signer:
    name = _readable(certificate.subject)
    return Signer(
        name=name,
        issuer=_readable(certificate.issuer),
        fingerprint=certificate.fingerprint(hashes.SHA256()).hex(),
        workstation_key=name.startswith(_WORKSTATION_NAME),
    )


def unfit_to_sign(certificate: x509.Certificate) -> str | None:
    """Why the certificate cannot vouch for a document today, or None if it can."""
    now = datetime.now(UTC)
    if now > certificate.not_valid_after_utc:
        return f"expired on {certificate.not_valid_after_utc:%Y-%m-%d}"
    if now < certificate.not_valid_before_utc:
        return f"is not valid until {certificate.not_valid_before_utc:%Y-%m-%d}"
    try:
        usage = certificate.extensions.get_extension_for_class(x509.KeyUsage).value
    except x509.ExtensionNotFound:
        return None
    if usage.digital_signature or usage.content_commitment:
        return None
    return "has a key usage that forbids signing"


def load_pkcs12(path: Path, password: str | None) -> SigningKey:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"The key file {path} cannot be read ({error.strerror}). Check its path."
        ) from error
    key = _unlock(content, password, path)
    if fault := unfit_to_sign(key.certificate):
        raise InputError(
            f"The certificate in {path} {fault}. Check this PC's date, or ask whoever issued "
            "it for a current document-signing certificate."
        )
    return key


def workstation_key(folder: Path) -> SigningKey:
    """This workstation's key, generated on first use."""
    home = folder / _WORKSTATION_FOLDER
    if not os.path.lexists(home):
        try:
            _generate_into(home)
        except OSError as error:
            raise InputError(
                f"A workstation key cannot be written in {folder} ({error.strerror}). "
                "Check that the folder is writable and the disk is not full."
            ) from error
    try:
        key = _unlock((home / _KEY_FILE).read_bytes(), None, home / _KEY_FILE)
        root = x509.load_pem_x509_certificate((home / _ROOT_FILE).read_bytes())
        if key.issuers != (root,):
            raise ValueError("the root did not issue this key")
    except (OSError, ValueError, x509.InvalidVersion, InputError) as error:
        raise InputError(
            f"The workstation key in {home} is damaged or unreadable. Restore that folder from "
            f"a backup, or move it away to have a new key made; keep its {_ROOT_FILE}, by which "
            "earlier reports are trusted."
        ) from error
    if fault := unfit_to_sign(key.certificate):
        raise InputError(
            f"The workstation key in {home} {fault}. Check this PC's date; if it is right, "
            "move that folder away to have a new key made."
        )
    return key


def personal_key(name: str, password: str) -> tuple[bytes, bytes, Signer]:
    """A locked PKCS#12 file for someone whose hospital issues none, and its root as PEM."""
    key = SigningKey(*new_key(name, f"Self-made root {secrets.token_hex(4)} (no authority)"))
    lock = serialization.BestAvailableEncryption(password.encode())
    bundle = pkcs12.serialize_key_and_certificates(
        None, key.private_key, key.certificate, key.issuers, lock
    )
    return bundle, key.issuers[0].public_bytes(serialization.Encoding.PEM), key.identity


def workstation_roots(folder: Path) -> list[Path]:
    """This workstation's own root, then any PEM file that was put directly in the folder."""
    own = folder / _WORKSTATION_FOLDER / _ROOT_FILE
    return [path for path in (own, *sorted(folder.glob("*.pem"))) if path.is_file()]


def _readable(name: x509.Name) -> str:
    common = name.get_attributes_for_oid(NameOID.COMMON_NAME)
    text = str(common[-1].value) if common else name.rfc4514_string()
    # A stranger's certificate must not put line breaks or terminal codes in our messages.
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _unlock(content: bytes, password: str | None, path: Path) -> SigningKey:
    try:
        # BER-encoded exports load well, but with a warning.
        with warnings.catch_warnings(action="ignore"):
            private_key, certificate, issuers = pkcs12.load_key_and_certificates(
                content, password.encode() if password else None
            )
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion) as error:
        raise InputError(_why_locked(content, password, path)) from error
    if private_key is None:
        raise InputError(f"{path} holds no private key. Export it again with the private key.")
    if certificate is None:
        raise InputError(f"{path} holds no certificate for its key. Export it again with one.")
    if not isinstance(private_key, rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey):
        raise InputError(f"The key in {path} is of an unsupported kind. Use an RSA or EC key.")
    return SigningKey(private_key, certificate, tuple(issuers))


def _why_locked(content: bytes, password: str | None, path: Path) -> str:
    try:
        is_pkcs12 = Pfx.load(content)["version"].native == "v3"
    except (ValueError, TypeError, KeyError):
        is_pkcs12 = False
    if not is_pkcs12:
        return (
            f"{path} is not a PKCS#12 file. Export the certificate with its private key as a "
            ".p12 or .pfx file."
        )
    if password:
        return f"The password for {path} is wrong, or the file is damaged. Check the password."
    return f"{path} needs a password. Give the one that was set when it was exported."


def _generate_into(home: Path) -> None:
    key = _generate()
    bundle = pkcs12.serialize_key_and_certificates(
        None, key.private_key, key.certificate, key.issuers, serialization.NoEncryption()
    )
    home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Both files appear in one rename, which fails for the slower of two racing processes.
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=home.parent))
    try:
        _write_private(draft / _KEY_FILE, bundle)
        _write_private(draft / _ROOT_FILE, key.issuers[0].public_bytes(serialization.Encoding.PEM))
        draft.rename(home)
    except OSError:
        if not home.is_dir():
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write_private(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _generate() -> SigningKey:
    tag = secrets.token_hex(4)  # tells workstations apart without naming the PC
    name = f"{_WORKSTATION_NAME} {tag} (generated, not a person)"
    return SigningKey(*new_key(name, f"Overread workstation root {tag} (generated)"))
