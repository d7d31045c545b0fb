"""A tool's entry in the governance register: its profile as shown, and how that has changed."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from overread.domain.inventory import Event, Holdings, Profile, Tool, oldest_first
from overread.domain.record import Record
from overread.domain.wording import count
from overread_models.card import ModelCard, name_key

ProfileField = Literal[
    "vendor",
    "versions",
    "intended_use",
    "findings",
    "owner",
    "go_live",
    "review_date",
    "stop_rule",
    "positives_only",
    "calibrated",
]
FIELD_TITLES: dict[ProfileField, str] = {
    "vendor": "Vendor",
    "versions": "Versions",
    "intended_use": "Intended use",
    "findings": "Findings",
    "owner": "Owner",
    "go_live": "Go-live",
    "review_date": "Next review",
    "stop_rule": "Stop rule",
    "positives_only": "Sends only positives",
    "calibrated": "Scores are calibrated",
}
NOT_RECORDED = "not recorded"
FROM_CARD = "from the model card"


class Change(Record):
    at: str
    field: ProfileField
    finding: str | None = None
    before: str
    after: str
    """As a person reads them. Empty where nothing was recorded."""

    def text(self, longest: int | None = None) -> str:
        """On one line, with each value cut at `longest` characters."""
        before, after = (
            " ".join(words[:longest].split()) + "…" * (words != words[:longest])
            for words in (self.before, self.after)
        )
        subject = FIELD_TITLES[self.field] if self.finding is None else f"Finding {self.finding}"
        return f"{subject}: {after or 'removed'}" + f" (was {before})" * bool(before)


class VersionSeen(Record):
    version: str
    studies: int
    first: date | None
    last: date | None


class Entry(Profile):
    """The profile, with a checkpoint's card speaking where it is silent."""

    name: str
    has_model: bool
    intended_use_from_card: bool
    findings_from_card: tuple[str, ...]
    review_overdue: bool
    holdings: Holdings
    events: tuple[Event, ...]

    @property
    def version(self) -> str:
        """The current one, as listed or else as last seen in the results."""
        return self.versions[-1] if self.versions else self.newest_seen

    @property
    def newest_seen(self) -> str:
        return "".join(oldest_first(self.holdings.versions, self.versions)[-1:])

    @property
    def version_text(self) -> str:
        if self.newest_seen in ("", self.version):
            return self.version
        return f"{self.version} (the newest in the results is {self.newest_seen})"

    @property
    def review_text(self) -> str:
        return value_text(self.review_date) + (" (overdue)" if self.review_overdue else "")

    def threshold_text(self, finding: str) -> str:
        text = _threshold_text(self.findings.get(finding))
        return f"{text}, {FROM_CARD}" if finding in self.findings_from_card else text


def entry(tool: Tool, card: ModelCard | None, today: date) -> Entry:
    profile = tool.profile
    findings, from_card = dict(profile.findings), []
    spelling = {name_key(name): name for name in findings}
    for label in card.findings if card else ():
        name = spelling.get(name_key(label), label)
        # A model that calls the class with the highest score has no thresholds.
        threshold = card.threshold(label) if card and card.task != "multiclass" else None
        if findings.get(name) is None:
            findings[name] = threshold
            from_card.append(name)
    use = profile.intended_use or (card.intended_use if card else "")
    return Entry(
        **{**dict(profile), "findings": findings, "intended_use": use},
        name=tool.name,
        has_model=tool.has_model,
        intended_use_from_card=use != profile.intended_use,
        findings_from_card=tuple(from_card),
        review_overdue=profile.review_date is not None and profile.review_date < today,
        holdings=tool.holdings,
        events=tool.events,
    )


def changes(old: Profile, new: Profile, at: str) -> Iterator[Change]:
    for field in FIELD_TITLES:
        before, after = value_text(getattr(old, field)), value_text(getattr(new, field))
        if field == "findings":
            yield from _finding_changes(old, new, at)
        elif before != after:
            yield Change(at=at, field=field, before=before, after=after)


def results_text(held: Holdings) -> str:
    if not held.results:
        return "no results yet"
    return f"{count(held.results, 'result')}, {span_text(held.first, held.last)}"


def span_text(first: date | None, last: date | None) -> str:
    return f"{first} to {last}" if first else "undated"


def value_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else str(value)


def threshold_number(threshold: float) -> str:
    """In full, since a rounded threshold is another threshold."""
    return repr(threshold).removesuffix(".0")


def _threshold_text(threshold: float | None) -> str:
    return "no threshold" if threshold is None else f"threshold {threshold_number(threshold)}"


def _finding_changes(old: Profile, new: Profile, at: str) -> Iterator[Change]:
    for name in old.findings | new.findings:
        before, after = (
            _threshold_text(each.findings[name]) if name in each.findings else ""
            for each in (old, new)
        )
        if before != after:
            yield Change(at=at, field="findings", finding=name, before=before, after=after)
