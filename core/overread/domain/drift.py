"""How a tool's current images differ from those of a reference."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Literal

from overread.domain.audit import Estimate, Verdict
from overread.domain.cases import Excluded
from overread.domain.record import Record
from overread.domain.wording import count, figure

Aspect = Literal["images", "metadata", "scores"]
Features = Literal["model", "generic"]
Embedding = Literal["both", Features]
Size = Literal["negligible", "small", "moderate", "large"]
Outcome = Literal["changed", "negligible", "not_shown", "not_estimable"]
DriftVerdict = Literal["changed", "not_shown", "inconclusive"]

DRIFT_CAVEAT = (
    "Changed inputs need not mean worse performance, and unchanged inputs do not prove that the "
    "tool works. Only labelled cases show that."
)
RULE_TEXT = (
    "Shares of images, with 95% intervals, where the sides differ most. A change is beyond chance, "
    "allowing for all the measures tested, and at least as large as 10% becoming 17%."
)
# Never "holds", whose tick would read as "performing well".
DRIFT_SIGNS: dict[DriftVerdict, Verdict] = {
    "changed": "worse",
    "not_shown": "inconclusive",
    "inconclusive": "inconclusive",
}


class Sample(Record):
    """One side of a comparison."""

    data: str
    split: str | None
    first: date | None
    last: date | None
    available: int
    """Images or volumes, of which `images` were drawn and could be read."""
    images: int
    patients: int

    @property
    def text(self) -> str:
        split = f", split {self.split}" if self.split else ""
        dates = f", {self.first} to {self.last}" if self.first else ""
        drawn = f" (of {self.available:,})" if self.images < self.available else ""
        patients = count(self.patients, "patient")
        return f"{self.data}{split}{dates}: {count(self.images, 'image')}{drawn} of {patients}"


class Level(Record):
    """A value or a band of values, and how many of each side have it."""

    name: str
    reference: int
    current: int


class Difference(Record):
    measure: str
    title: str
    aspect: Aspect
    outcome: Outcome
    """`changed` is beyond chance and not negligible. `not_shown` is within chance."""
    not_estimable: str | None = None
    what: str = ""
    """Where the sides differ most, such as "above 110 kV". The next two are its shares."""
    reference: Estimate | None = None
    current: Estimate | None = None
    effect: float | None = None
    """Cohen's h between the two shares."""
    size: Size | None = None
    p_adjusted: float | None = None
    levels: tuple[Level, ...] = ()

    @property
    def outcome_text(self) -> str:
        return {
            "changed": f"{(self.size or '').capitalize()} change",
            "negligible": "Too small to matter",
            "not_shown": "No change shown",
            "not_estimable": "Not estimable",
        }[self.outcome]

    @property
    def text(self) -> str:
        if not (self.reference and self.current):
            return f"{self.not_estimable}"
        before, after = (share_text(at) for at in (self.reference, self.current))
        return (
            f"{self.what}: {before} of {self.reference.n:,} in the reference, "
            f"{after} of {self.current.n:,} now"
        )


class Example(Record):
    file: str
    pseudonym: str
    distance: float
    """To its nearest reference images of other patients. A typical reference image has 1.

    With both kinds of features, by the kind to which it is odder.
    """
    beyond: float
    """The share of reference images that are nearer than this to the rest of the reference."""


class Drift(Record):
    run: str
    created_at: str
    tool: str
    verdict: DriftVerdict
    headline: str
    summary: str
    reference: Sample
    current: Sample
    embedding: Embedding
    method: str
    differences: tuple[Difference, ...]
    """The largest changes first."""
    unusual: tuple[Example, ...]
    """Current images, the furthest from the reference first."""
    typical: tuple[Example, ...]
    """Reference images."""
    unreadable: tuple[Excluded, ...]
    notes: tuple[str, ...]
    seed: int
    alert: str | None = None
    """The id of the episode's alert."""

    @property
    def day(self) -> date:
        """Of the last current image. For images without dates, the day of the comparison."""
        return self.current.last or datetime.fromisoformat(self.created_at).astimezone().date()

    @property
    def changed(self) -> list[Difference]:
        return [at for at in self.differences if at.outcome == "changed"]

    def lines(self) -> Iterator[str]:
        yield f"{self.headline}.\n{self.summary}\n"
        yield f"Reference: {self.reference.text}\nCurrent: {self.current.text}\n"
        yield from (f"  {at.title}: {at.outcome_text}; {at.text}" for at in self.differences)
        yield "\nMost unusual current images (a typical reference image is at distance 1)"
        yield from (f"  {at.distance:.1f}  {at.file}" for at in self.unusual)
        yield f"\n{self.method}"
        yield from (f"Left out {at.file}: {at.reason}" for at in self.unreadable[:20])
        yield from (f"Note: {note}" for note in self.notes)
        yield f"Run: {self.run}" + (f"\nAlert: {self.alert}" if self.alert else "")


def share_text(estimate: Estimate | None) -> str:
    return figure(estimate, "flag_rate") if estimate else ""
