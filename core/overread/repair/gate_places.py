"""The changes that were measured on one group of studies, and how much harm each allows."""

from collections.abc import Sequence
from dataclasses import dataclass

from overread.domain import catalogue
from overread.domain.gate import Change, Setback
from overread.domain.gate_wording import place_of

ROUNDING = 1e-9
RATES = ("sensitivity", "specificity")
CALIBRATION = ("brier", "ece")


@dataclass(frozen=True)
class Place:
    """One group of studies under one condition, with all that was measured there."""

    subject: str
    changes: tuple[Change, ...]
    plausible: bool = True
    whole: "Place | None" = None
    """Of a subgroup: the population that it is part of."""

    def find(self, label: str | None, metric: str) -> Change | None:
        return next((at for at in self.changes if (at.label, at.metric) == (label, metric)), None)

    def overall(self, metric: str = "balanced_accuracy") -> list[Change]:
        """Over all the findings if that was measured, else for each."""
        whole = self.find(None, metric)
        return [whole] if whole else [at for at in self.changes if at.metric == metric]


def places_of(changes: Sequence[Change]) -> list[Place]:
    """One for each population and split."""
    subjects = dict.fromkeys(map(place_of, changes))
    return [Place(at, tuple(of for of in changes if place_of(of) == at)) for at in subjects]


def harm(found: Change | Setback) -> float:
    """How much worse it was measured to be; 0 if it could not be measured."""
    return _direction(found) * (found.change.value or 0.0)


def is_ruled_out(found: Change, margin: float) -> bool:
    """Whether its interval rules out that much harm."""
    worst = found.change.high if _direction(found) > 0 else found.change.low
    return worst is not None and _direction(found) * worst < margin


def least_harm(found: Change | Setback) -> float:
    """The least that its interval allows."""
    end = found.change.low if _direction(found) > 0 else found.change.high
    return _direction(found) * (end or 0.0)


def _direction(found: Change | Setback) -> int:
    return 1 if catalogue.metric(found.metric).better == "lower" else -1
