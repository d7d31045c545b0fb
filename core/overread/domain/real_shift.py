"""The difference between two real data sets, in the terms of the catalogue."""

from typing import Literal

from overread.domain.audit import Estimate
from overread.domain.plan import Condition
from overread.domain.record import Record
from overread_models.card import InputSpec, Modality

Side = Literal["data", "target"]
Outcome = Literal["explained", "partly_explained", "unexplained", "no_difference", "too_few"]
Recipe = tuple[Condition, ...]
"""Shifts in the order in which they are applied."""

FEWEST_PATIENTS = 10
"""On each side: half to choose the shifts, and half to check them."""
FALSE_DIFFERENCE = 0.05
RESAMPLES = 2000


class ExplainingShift(Record):
    name: str
    level: float | None
    low: float | None = None
    high: float | None = None
    """The level's 95% interval, supposing that the shifts named are the right ones."""
    share: Estimate
    """Of the difference, what it explains beyond the shifts listed before it."""
    rivals: tuple[Condition, ...] = ()
    """Other shifts that explain that part about as well."""

    @property
    def condition(self) -> Condition:
        return Condition(shift=self.name, level=self.level)


class Explanation(Record):
    applied_to: Side = "data"
    """Whose images the shifts turn into the other's."""
    shifts: tuple[ExplainingShift, ...] = ()
    """The one that explains most comes first."""
    steps: Recipe = ()
    """The same shifts, in the order in which they are applied."""
    explained: Estimate | None = None
    """The share of the difference that they remove, in patients who had no part in the choice."""
    unconfirmed: tuple[Condition, ...] = ()
    """Chosen as well, but not shown to help with those patients."""


class Aspect(Record):
    """One side of an image's look, such as its tones or its grain."""

    name: str
    p_adjusted: float
    share: Estimate | None = None
    """Of the whole difference."""
    left: Estimate | None = None
    """Of the whole difference, what remains here after the shifts."""


class Difference(Explanation):
    """Its own explanation is that of the direction which explains more."""

    outcome: Outcome
    p_value: float | None = None
    """Of a difference this large, were both data sets drawn from one."""
    other_direction: Explanation | None = None
    """Not sought where the shifts of the data may explain it all."""
    aspects: tuple[Aspect, ...] = ()
    data_examples: tuple[str, ...] = ()
    target_examples: tuple[str, ...] = ()
    """The SHA-256 of each side's most typical images."""

    @property
    def toward_target(self) -> Explanation:
        """The shifts that make the data look like the target. There may be none."""
        return self if self.applied_to == "data" else self.other_direction or Explanation()

    @property
    def recipe(self) -> Recipe:
        """What to apply to the data, in order, to imitate the target."""
        return self.toward_target.steps


class ComparedData(Record):
    name: str
    split: str | None
    images: int
    patients: int
    sampled: int
    """Patients, each with one image."""
    unreadable: int

    def __str__(self) -> str:
        return self.name + (f" ({self.split})" if self.split else "")


class DataComparison(Difference):
    run: str
    created_at: str
    headline: str
    summary: str
    data: ComparedData
    target: ComparedData
    model: str | None
    modality: Modality
    input: InputSpec
    seed: int
    shifts_tried: tuple[str, ...]
    notes: tuple[str, ...]
    fingerprint: str
    """Of the images, the settings, the catalogue and the program's version."""
    overread_version: str

    def __str__(self) -> str:
        return f"{self.data} and {self.target}"

    def sides(self, explanation: Explanation) -> tuple[ComparedData, ComparedData]:
        """The one that is shifted, and the one that it is to look like."""
        forward = explanation.applied_to == "data"
        return (self.data, self.target) if forward else (self.target, self.data)
