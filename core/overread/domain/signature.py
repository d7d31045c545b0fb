import re
from pathlib import Path
from typing import Literal

from overread.domain.record import Record

Role = Literal["author", "approver"]
ROLE_MEANINGS: dict[Role, str] = {
    "author": "Submits this report",
    "approver": "Approves the decision sought",
}


def is_token_library(file: Path) -> bool:
    return bool(re.search(r"\.(dll|dylib|so(\.\d+)*)$", file.name, re.I))


class Signer(Record):
    """Whom a certificate names and, after a verification, how their signature fared."""

    name: str
    issuer: str
    fingerprint: str  # SHA-256 of the certificate, in lower-case hexadecimal
    workstation_key: bool
    signed_at: str | None = None  # ISO 8601, by the signing PC's own clock
    intact: bool = True
    trusted: bool = False
    role: Role | None = None
    """Whose block the signature fills."""

    @property
    def short_name(self) -> str:
        return "Workstation key" if self.workstation_key else self.name


class Verification(Record):
    """Whether a file is unchanged and, apart from that, whether all its signers are trusted."""

    intact: bool
    trusted: bool
    signers: tuple[Signer, ...]
    message: str
    awaiting: tuple[Role, ...] = ()
    """The blocks that are still empty."""
