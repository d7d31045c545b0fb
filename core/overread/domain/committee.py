"""All that the committee's report on one tool says."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from overread.domain.acceptance import Acceptance, EarlierRun
from overread.domain.audit import Verdict
from overread.domain.audit_run import Audit
from overread.domain.candidates import Candidate, RepairSummary
from overread.domain.criteria import Criteria
from overread.domain.decline import Decline
from overread.domain.drift import Drift
from overread.domain.explanation import Explanation
from overread.domain.history import Chain, Deed
from overread.domain.monitoring import Monitoring
from overread.domain.record import Record
from overread.domain.register import Change, Entry
from overread.domain.review import Review
from overread.domain.tools import ModelVersion

Source = Literal[
    "acceptance",
    "subgroups",
    "monitoring",
    "decline",
    "review",
    "inputs",
    "audit",
    "explanation",
    "repair",
]
SOURCE_TITLES: dict[Source, str] = {
    "acceptance": "Acceptance",
    "subgroups": "Subgroups",
    "monitoring": "Monitoring",
    "decline": "Test for decline",
    "review": "Blind review",
    "inputs": "Input images",
    "audit": "Audit",
    "explanation": "Explanation",
    "repair": "Repair",
}


@dataclass(frozen=True)
class Dossier:
    """What the workspace holds about a tool."""

    run: str
    created_at: str
    entry: Entry
    versions: tuple[ModelVersion, ...]
    """Oldest first, as are the criteria, the tests and the changes."""
    criteria: tuple[Criteria, ...]
    tests: tuple[EarlierRun, ...]
    changes: tuple[Change, ...]
    acceptance: Acceptance | None
    monitoring: Monitoring | None
    why_unmonitored: str
    decline: Decline | None
    reviews: tuple[Review, ...]
    drift: Drift | None
    audits: tuple[Audit, ...]
    """The one that speaks for them comes first."""
    explanations: tuple[Explanation, ...]
    repairs: tuple[RepairSummary, ...]
    repair: Candidate | None
    deeds: tuple[Deed, ...]
    chain: Chain


class Evidence(Record):
    """One line of page one."""

    source: Source
    verdict: Verdict | None = None
    """None where it was not done, or gives no verdict on the tool."""
    text: str
    run: str | None = None
    at: str | None = None
    last_study: date | None = None
    outdated: str = ""
    """Why it may no longer describe the tool."""
    concerns: tuple[str, ...] = ()
    """What the headline must say of it."""


class Summary(Record):
    run: str
    tool: str
    decision: str
    verdict: Verdict
    headline: str
    evidence: tuple[Evidence, ...]
    limits: tuple[str, ...]
