"""A hospital's certificates, made without Overread's code."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    NoEncryption,
    pkcs12,
)

from overread.report.keys import SigningKey

USAGES = (
    *("digital_signature", "content_commitment", "key_encipherment", "data_encipherment"),
    *("key_agreement", "key_cert_sign", "crl_sign", "encipher_only", "decipher_only"),
)


def issue(name, by=None, *, usage="digital_signature", days=(-1, 30), key=None):
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        issuer_name=by.certificate.subject if by else subject,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now + timedelta(days=days[0]),
        not_valid_after=now + timedelta(days=days[1]),
    ).add_extension(x509.BasicConstraints(usage == "key_cert_sign", None), critical=True)
    if usage:
        builder = builder.add_extension(x509.KeyUsage(*(u == usage for u in USAGES)), critical=True)
    certificate = builder.sign(by.private_key if by else key, hashes.SHA256())
    return SigningKey(key, certificate, (by.certificate,) if by else ())


def export(key, path, password="secret"):
    lock = BestAvailableEncryption(password.encode()) if password else NoEncryption()
    path.write_bytes(
        pkcs12.serialize_key_and_certificates(
            None, key.private_key, key.certificate, key.issuers, lock
        )
    )
    return path
