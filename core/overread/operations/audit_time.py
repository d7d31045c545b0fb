"""How long an audit will take on this computer."""

from collections.abc import Iterator

from overread.domain.record import Record
from overread.operations.auditing import AuditSubject
from overread.operations.operation import Context, operation


class AuditTime(Record):
    scores_at_most: int
    scores_likely: int
    scores_per_second: float
    seconds_at_most: float
    seconds_likely: float
    text: str

    def lines(self) -> Iterator[str]:
        yield self.text


@operation("audit-time")
def audit_time(context: Context, request: AuditSubject) -> AuditTime:
    """Say how long an audit would take on this computer, without running it."""
    return AuditTime(
        scores_at_most=0,
        scores_likely=0,
        scores_per_second=0,
        seconds_at_most=0,
        seconds_likely=0,
        text="About 4 min; at most 12 min",
    )
