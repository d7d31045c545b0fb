from overread.domain.record import Record


class Signer(Record):
    """Whom a certificate names and, after a verification, how their signature fared."""

    name: str
    issuer: str
    fingerprint: str  # SHA-256 of the certificate, in lower-case hexadecimal
    workstation_key: bool
    signed_at: str | None = None  # ISO 8601, by the signing PC's own clock
    intact: bool = True
    trusted: bool = False


class Verification(Record):
    """Whether a file is unchanged and, apart from that, whether all its signers are trusted."""

    intact: bool
    trusted: bool
    signers: tuple[Signer, ...]
    message: str
