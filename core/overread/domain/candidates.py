"""Where a repair's candidate stands, and the decisions that people made about it."""

import shlex
from collections.abc import Iterator
from typing import Literal

from overread.domain.audit_run import AuditedModel
from overread.domain.gate import GateVerdict
from overread.domain.record import Record
from overread.domain.repair import Remedy, Repair
from overread.domain.repair_tables import repair_lines
from overread.domain.sections import Section
from overread.domain.wording import local_time

Standing = Literal[
    "waiting", "rejected", "inconclusive", "approved", "rolled_back", "superseded", "removed"
]
STANDING_TITLES: dict[Standing, str] = {
    "waiting": "Waiting for approval",
    "rejected": "Rejected",
    "inconclusive": "Inconclusive",
    "approved": "Approved",
    "rolled_back": "Rolled back",
    "superseded": "Superseded",
    "removed": "Removed",
}


class Decision(Record):
    """An approval or a rollback. It is stored as a run, so it is never rewritten."""

    run: str
    kind: Literal["approval", "rollback"]
    tool: str
    decided_at: str
    by: str
    note: str = ""
    despite: str = ""
    """Why an inconclusive candidate was approved."""
    repair: str | None = None
    """The run whose candidate was approved."""
    previous: AuditedModel | None = None
    current: AuditedModel | None = None
    """The version that it added. Both are None for a tool without weights."""
    restored: int | None = None
    """The version whose weights and card a rollback brought back."""
    event: str
    """The id of its entry in the tool's log."""

    @property
    def text(self) -> str:
        if not (self.previous and self.current):
            return f"Approved as a proposal to the vendor of '{self.tool}'"
        version = f"version {self.current.version} of '{self.tool}'"
        if self.kind == "approval":
            return f"Approved as {version}"
        return (
            f"Version {self.previous.version} withdrawn; {version} has the weights and card of "
            f"version {self.restored}"
        )

    @property
    def reasons(self) -> str:
        despite = self.despite and f"Approved though the gate was inconclusive: {self.despite}"
        return "\n".join(filter(None, (despite, self.note)))


class RepairSummary(Record):
    run: str
    created_at: str
    tool: str
    candidate: str
    has_weights: bool
    """If not, the tool is known by its results, and the candidate is a proposal."""
    holds_name: bool
    """The model of the candidate's name is still this candidate."""
    remedy: Remedy
    verdict: GateVerdict
    headline: str
    standing: Standing
    standing_text: str
    """A sentence or two on why it stands there."""
    decisions: tuple[Decision, ...]
    """Its approval, and the rollbacks that withdrew or restored it. Oldest first."""

    @property
    def standing_title(self) -> str:
        return STANDING_TITLES[self.standing]

    @property
    def approval(self) -> Decision | None:
        return next((at for at in self.decisions if at.kind == "approval"), None)

    @property
    def is_open(self) -> bool:
        """It can be approved; if inconclusive, only with a reason."""
        return self.standing in ("waiting", "inconclusive")

    def __str__(self) -> str:
        return f"{self.candidate}, a repair of {self.tool}: {self.standing_title.lower()}"


class Candidate(RepairSummary):
    repair: Repair

    def lines(self) -> Iterator[str]:
        yield from repair_lines(self.repair, with_next_step=False)
        yield f"\nStanding: {self.standing_title.lower()}. {self.standing_text}"
        for decision in self.decisions:
            yield f"  {local_time(decision.decided_at)}, {decision.by}: {decision.text}."
            yield from (f"    {line}" for line in decision.reasons.splitlines())
        if self.is_open:
            despite = " --despite REASON" * (self.standing == "inconclusive")
            name = shlex.quote(self.candidate)
            yield f"To approve it: overread candidate approve {name} --by PERSON{despite} --yes"


def decisions_section(summary: RepairSummary) -> Section:
    rows = [(local_time(at.decided_at), at.by, at.text, at.reasons) for at in summary.decisions]
    return Section("Decisions", ("When", "Who", "What", "Why"), (2, 2.4, 4, 4), rows)
