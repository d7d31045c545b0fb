"""Something that a person should look into, and what they did about it."""

import datetime
from typing import Literal

from overread.domain.record import Record

AlertKind = Literal["rate", "case_mix", "volume", "score", "input", "performance"]
AlertStatus = Literal["open", "acknowledged", "closed"]
ALERT_TITLES: dict[AlertKind, str] = {
    "rate": "Flag rate",
    "case_mix": "Case mix",
    "volume": "Missing data",
    "score": "Scores",
    "input": "Inputs",
    "performance": "Performance",
}
NO_ALERT_CAVEAT = (
    "No alert is not proof that a tool works: it can miss more cases while its flag rate holds. "
    "Only labelled cases show that."
)


class AlertNote(Record):
    at: str
    by: str
    status: AlertStatus
    text: str


class Alert(Record):
    id: str
    finding: str | None
    """None where it concerns every finding, as an outage or a change of inputs does."""
    date: datetime.date
    """The first day on which the data up to then could have raised it."""
    kind: AlertKind
    stratum: str | None = None
    """Such as "scanner=CT2", in the form that `--where` takes. None for the whole tool."""
    title: str
    message: str
    since: datetime.date | None = None
    """When the change seems to have begun."""
    until: datetime.date | None = None
    """When the data were back to what was expected. None while they are not."""
    rate: float | None = None
    expected_rate: float | None = None
    adjusted_rate: float | None = None
    """The rate had the case mix been as in the reference."""
    triggers: int | None = None
    """The version of the triggers that raised it."""
    status: AlertStatus = "open"
    notes: tuple[AlertNote, ...] = ()
