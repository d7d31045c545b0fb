"""A key that stays on a smart card or other token, reached through its PKCS#11 library."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pkcs11
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from pkcs11 import Attribute, ObjectClass, TokenFlag, exceptions

from overread.domain.errors import InputError
from overread.domain.signature import Signer
from overread.domain.wording import join
from overread.report.keys import identify, unfit_to_sign

_REFUSALS = {
    exceptions.PinIncorrect: "The PIN is wrong. A token locks itself after a few wrong tries.",
    exceptions.PinLenRange: "The PIN is too short or too long for this token.",
    exceptions.PinLocked: "The token is locked. Ask whoever issued it to unlock it.",
    exceptions.PinExpired: "The token's PIN has expired. Change it with the token's own program.",
    exceptions.NoSuchKey: "The token holds that certificate, but no key that may sign for it.",
}


@dataclass(frozen=True)
class TokenKey:
    library: Path
    token: tuple[str, bytes]
    """Its label and serial number."""
    label: str
    key_id: bytes
    certificate: x509.Certificate
    issuers: tuple[x509.Certificate, ...]
    pin: str | None = field(repr=False)

    @property
    def identity(self) -> Signer:
        return identify(self.certificate)

    @contextmanager
    def unlocked(self) -> Iterator[Any]:
        """A session in which the key can sign."""
        with _tokens(self.library) as tokens:
            token = next((at for at in tokens if (at.label, at.serial) == self.token), None)
            if token is None:
                raise InputError("The token was taken out. Put it back, and try again.")
            has_pad = token.flags & TokenFlag.PROTECTED_AUTHENTICATION_PATH
            if not (self.pin or has_pad):
                raise InputError(f"The token '{token.label}' needs its PIN, as the key's password.")
            with token.open(user_pin=self.pin or pkcs11.PROTECTED_AUTH) as session:
                yield session


def load_token_key(library: Path, wanted: str | None, pin: str | None) -> TokenKey:
    """Certificates are public, so the choice is made before the PIN is tried on any token."""
    with _tokens(library) as tokens:
        found = [key for token in tokens for key in _keys_on(token, library, pin)]
    if not found:
        raise InputError(f"{library.name} sees no token with a signing certificate. Insert one.")
    named = [at for at in found if wanted in (None, at.label, at.token[0], at.identity.name)]
    fit = [at for at in named if unfit_to_sign(at.certificate) is None]
    if named and not fit:
        fault = unfit_to_sign(named[0].certificate)
        raise InputError(f"The certificate '{named[0].label}' {fault}. Check this PC's date.")
    if len(fit) != 1:
        choices = join([f"'{at.label}' ({at.identity.name}, on {at.token[0]})" for at in found])
        raise InputError(f"Name one key by its label, with --key-label. There are: {choices}.")
    (key,) = fit
    if not isinstance(key.certificate.public_key(), rsa.RSAPublicKey | ec.EllipticCurvePublicKey):
        raise InputError(f"The key '{key.label}' is of an unsupported kind. Use an RSA or EC key.")
    with key.unlocked() as session:
        session.get_key(ObjectClass.PRIVATE_KEY, id=key.key_id)
    return key


@contextmanager
def _tokens(library: Path) -> Iterator[list[Any]]:
    try:
        loaded = pkcs11.lib(str(library))
        # A token may have been put in since this process last looked.
        loaded.reinitialize()
    except (RuntimeError, exceptions.PKCS11Error) as error:
        raise InputError(
            f"{library} cannot be loaded as a PKCS#11 library. Give the 64-bit one that came with "
            "the token."
        ) from error
    try:
        yield [at for at in loaded.get_tokens() if at.flags & TokenFlag.TOKEN_INITIALIZED]
    except exceptions.PKCS11Error as error:
        other = f"The token would not sign ({type(error).__name__}). Put it in again, and retry."
        raise InputError(_REFUSALS.get(type(error), other)) from error


def _keys_on(token: Any, library: Path, pin: str | None) -> Iterator[TokenKey]:
    held = {}
    with token.open() as session:
        for each in list(session.get_objects({Attribute.CLASS: ObjectClass.CERTIFICATE})):
            with suppress(ValueError, x509.InvalidVersion):
                certificate = x509.load_der_x509_certificate(each[Attribute.VALUE])
                held[certificate] = (each[Attribute.LABEL], each[Attribute.ID])
    authorities = tuple(filter(_is_authority, held))
    for certificate, (label, key_id) in held.items():
        if certificate not in authorities:
            place = (token.label, token.serial)
            yield TokenKey(library, place, label, key_id, certificate, authorities, pin)


def _is_authority(certificate: x509.Certificate) -> bool:
    try:
        return certificate.extensions.get_extension_for_class(x509.BasicConstraints).value.ca
    except x509.ExtensionNotFound:
        return False
