"""How a model does within each kind of patient, view, scanner and site."""

from overread.domain.audit import Finding
from overread.domain.record import Record


class Subgroups(Record):
    findings: tuple[Finding, ...] = ()
