"""Who did what in a workspace."""

from overread.domain.record import Record

_PLAINER = {
    "ask": "request to the assistant",
    "accept": "acceptance test",
    "decline": "test for decline",
    "drift": "comparison of inputs",
    "committee": "committee report",
    "countersign": "approval of a report",
}


class Deed(Record):
    number: int
    at: str
    account: str
    """The operating system's name for whoever ran the program."""
    action: str
    subjects: tuple[str, ...] = ()
    """The tools, data sets and runs that it concerns."""
    about: str = ""
    by: str = ""
    """The name that was typed for an approval or a note, or that a certificate gives."""
    run: str | None = None
    run_sha256: str | None = None
    report_sha256: str | None = None
    previous: str
    """The hash of the entry before. Empty for the first."""

    @property
    def who(self) -> str:
        return f"{self.by} ({self.account})" if self.by else self.account

    @property
    def what(self) -> str:
        about = self.about or ", ".join(self.subjects)
        action = _PLAINER.get(self.action, self.action)
        return f"{action}: {about}" if about else action


class Chain(Record):
    """How the history stands. Keeping `seal` elsewhere lets later rewriting be noticed."""

    entries: int
    seal: str | None
    """The newest entry's number and hash, as NUMBER:SHA256."""
    faults: tuple[str, ...]

    def __str__(self) -> str:
        entries = f"{self.entries:,} {'entry' if self.entries == 1 else 'entries'}"
        state = "BROKEN" if self.faults else "unbroken"
        return f"{entries}, {state}" + (f", seal {self.seal}" if self.seal else "")
