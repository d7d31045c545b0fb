"""Making a key with its own root, where no authority has issued one."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import NameOID

# Trust is judged on the day of verification, and reports are archived for decades.
_LIFETIME = timedelta(days=50 * 365)
_CLOCK_SLACK = timedelta(days=2)


def new_key(
    signer_name: str, root_name: str
) -> tuple[rsa.RSAPrivateKey, x509.Certificate, tuple[x509.Certificate]]:
    """A signer under a root. The root's key is dropped, so it can vouch for no other."""
    root_key, signer_key = (rsa.generate_private_key(65537, 3072) for _ in range(2))
    now = datetime.now(UTC)

    def issue(name: str, key: rsa.RSAPrivateKey, is_root: bool) -> x509.Certificate:
        usage = x509.KeyUsage(
            digital_signature=not is_root,
            content_commitment=not is_root,  # also called non-repudiation
            key_cert_sign=is_root,
            crl_sign=is_root,
            key_encipherment=False,
            data_encipherment=False,
            key_agreement=False,
            encipher_only=False,
            decipher_only=False,
        )
        authority = x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key())
        return (
            x509.CertificateBuilder()
            .subject_name(_name(name))
            .issuer_name(_name(root_name))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - _CLOCK_SLACK)
            .not_valid_after(now + _LIFETIME)
            .add_extension(x509.BasicConstraints(is_root, 0 if is_root else None), critical=True)
            .add_extension(usage, critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
            .add_extension(authority, critical=False)
            .sign(root_key, hashes.SHA256())
        )

    root = issue(root_name, root_key, is_root=True)
    return signer_key, issue(signer_name, signer_key, is_root=False), (root,)


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])
