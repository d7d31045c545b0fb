"""What gives the label away besides the disease, and whether the model follows it."""

from overread.domain.audit import Finding
from overread.domain.record import Record


class Shortcuts(Record):
    findings: tuple[Finding, ...] = ()
