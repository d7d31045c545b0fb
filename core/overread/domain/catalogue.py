"""The shifts and metrics by name, read from the resources."""

import difflib
import math
from collections.abc import Mapping
from functools import cache
from typing import Literal, TypeVar

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread_resources import read_toml

IN_THE_SCANNER = ("slice_thickness", "hu_offset")
"""The shifts that need more than a finished slice."""

Entry = TypeVar("Entry")
_SHIFT_FILES = ("general", "radiography", "modalities")
# A slide or a patch of skin has no up or left.
_WITHOUT_ORIENTATION = ("histology", "dermatology")


class ShiftInfo(Record):
    name: str
    title: str
    description: str
    cause: str
    modalities: tuple[str, ...]
    remedy: str
    unit: str = ""
    level_format: str = "{}"
    levels: tuple[float | None, ...] = (None,)
    """The defaults, from mild to severe."""
    identity: float | None = None
    limits: tuple[float, float] | None = None
    plausible: tuple[float, float] | None = None
    """The levels that are met in practice; None where no level is."""
    whole_levels: bool = False
    needs_colour: bool = False
    changes_meaning: bool = False
    """The shifted image is anatomically wrong, so a model should not be taught to accept it."""
    transform: str = ""
    """The torchvision transform that draws the same levels and gives the same picture, if any.
    Most namesakes do not: RandomResizedCrop, for one, draws an area and a place."""
    steps: dict[str, float] = Field(default_factory=dict)
    """Of a scenario: its shifts in order, each with its level at a strength of 1."""

    @property
    def has_levels(self) -> bool:
        return self.limits is not None

    def steps_at(self, strength: float) -> list[tuple[str, float]]:
        """A scenario's shifts, each as if made that many times over: amounts add, and factors
        multiply, so that at a strength of 2 half the dose becomes a quarter.
        """
        steps = []
        for name, typical in self.steps.items():
            info = shifts()[name]
            assert info.identity is not None
            assert info.limits
            if info.identity == 0:
                level = strength * typical
            else:
                level = info.identity * (typical / info.identity) ** strength
            level = min(max(level, info.limits[0]), info.limits[1])
            steps.append((name, round(level, 0 if info.whole_levels else 6)))
        return steps

    def spoils_anatomy(self, modality: str) -> bool:
        harmless = modality in _WITHOUT_ORIENTATION and modality in self.modalities
        return self.changes_meaning and not harmless

    def is_plausible(self, level: float | None, modality: str) -> bool:
        if self.changes_meaning:
            return not self.spoils_anatomy(modality)
        if level is None or self.plausible is None:
            return False
        return self.plausible[0] <= level <= self.plausible[1]

    def severity(self, level: float | None) -> float:
        """Distance from the unchanged image; only comparable within one shift."""
        if level is None or self.identity is None:
            return 0.0
        return round(abs(level - self.identity), 9)

    def level_text(self, level: float | None) -> str:
        return "" if level is None else self.level_format.format(f"{level:g}")

    def range_text(self, low: float | None, high: float | None) -> str:
        if low is None or high is None:
            return ""
        ends = " to ".join(dict.fromkeys(f"{at:g}".replace("-", "−") for at in (low, high)))
        return self.level_format.format(ends)

    def condition_text(self, level: float | None) -> str:
        return self.title if level is None else f"{self.title} ({self.level_text(level)})"

    def check_level(self, level: float | None) -> None:
        if self.limits is None:
            if level is not None:
                raise InputError(f"The shift {self.name} takes no level. Give its name alone.")
            return
        low, high = self.limits
        if level is None or not math.isfinite(level) or not low <= level <= high:
            raise InputError(
                f"The level {str(level).removesuffix('.0')} is outside the range of {self.name}. "
                f"Choose from {low:g} to {high:g} ({self.unit})."
            )
        if self.whole_levels and level != round(level):
            raise InputError(f"The levels of {self.name} are whole numbers, and {level:g} is not.")


class MetricInfo(Record):
    name: str
    title: str
    description: str
    family: Literal[
        "counting", "all_classes", "ranking", "calibration", "multi_label", "without_labels"
    ]
    better: Literal["higher", "lower", "neither"] = "higher"
    percent: bool = False
    needs_labels: bool = True
    parameters: dict[str, float] = Field(default_factory=dict)
    """Each parameter with its default."""


@cache
def shifts() -> Mapping[str, ShiftInfo]:
    return {name: info for file in _SHIFT_FILES for name, info in _read(f"shifts/{file}").items()}


@cache
def scenarios() -> Mapping[str, ShiftInfo]:
    """Several shifts at once. Everywhere else, a scenario is one more shift."""
    return _read("scenarios")


def _read(file: str) -> dict[str, ShiftInfo]:
    entries = read_toml(f"catalogue/{file}.toml")
    return {name: ShiftInfo(name=name, **entry) for name, entry in entries.items()}


@cache
def metrics() -> Mapping[str, MetricInfo]:
    entries = read_toml("catalogue/metrics.toml")
    return {name: MetricInfo(name=name, **entry) for name, entry in entries.items()}


@cache
def _shifts_and_scenarios() -> Mapping[str, ShiftInfo]:
    return {**shifts(), **scenarios()}


def shift(name: str) -> ShiftInfo:
    return _look_up("shift", name, _shifts_and_scenarios())


def metric(name: str) -> MetricInfo:
    return _look_up("metric", name, metrics())


def _look_up(kind: str, name: str, entries: Mapping[str, Entry]) -> Entry:
    if name in entries:
        return entries[name]
    close = difflib.get_close_matches(name.lower(), entries, 1)
    hint = f"Did you mean {close[0]}? " if close else ""
    raise InputError(f"There is no {kind} named '{name}'. {hint}`overread catalogue` lists them.")
