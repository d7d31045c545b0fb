"""What the department records of each tool that it answers for."""

import re
from datetime import date
from typing import Literal

from overread.domain.record import Record

EventKind = Literal["upgrade", "scanner", "protocol", "other"]
EVENT_TITLES: dict[EventKind, str] = {
    "upgrade": "Upgrade",
    "scanner": "New scanner",
    "protocol": "Protocol change",
    "other": "Event",
}


class Profile(Record):
    vendor: str = ""
    versions: tuple[str, ...] = ()
    """As the department lists them, the current one last."""
    intended_use: str = ""
    findings: dict[str, float | None] = {}  # noqa: RUF012
    """Each with its threshold, if the tool gives scores."""
    owner: str = ""
    go_live: date | None = None
    review_date: date | None = None
    stop_rule: str = ""
    positives_only: bool = False
    """The feed is silent on negative studies, so an exam list is the denominator."""
    calibrated: bool = False
    """The owner vouches that scores are probabilities at this site."""

    @property
    def thresholds(self) -> dict[str, float]:
        return {name: value for name, value in self.findings.items() if value is not None}


class Event(Record):
    id: str
    date: date
    kind: EventKind
    text: str


class Holdings(Record):
    """What a tool's stored results cover, known without reading them."""

    results: int = 0
    findings: tuple[str, ...] = ()
    scanners: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    """In the order of their first studies."""
    first: date | None = None
    last: date | None = None
    has_scores: bool = False


def oldest_first(seen: tuple[str, ...], listed: tuple[str, ...]) -> list[str]:
    """Versions as the inventory lists them, else by number, else by their first studies."""
    if set(seen) <= set(listed):
        return sorted(seen, key=listed.index)
    if all(re.fullmatch(r"[vV]?\d{1,9}(\.\d{1,9})*", each) for each in seen):
        return sorted(seen, key=lambda each: [int(at) for at in re.findall(r"\d+", each)])
    return list(seen)


class Tool(Record):
    name: str
    revision: int
    """Rises whenever anything stored for the tool changes."""
    has_model: bool
    profile: Profile
    holdings: Holdings
    events: tuple[Event, ...]
