"""The order for the gate's statistics."""

from dataclasses import dataclass

from overread.domain.gate import Gate, GateCriteria
from overread.domain.plan import CLEAN, Condition
from overread.domain.record import Floats, Integers
from overread.domain.subgroups import Factor
from overread.domain.training import Population
from overread.jobs.order import Order
from overread_models.card import ModelCard


@dataclass(frozen=True, eq=False)
class Tested:
    """The studies of one test set that both models scored."""

    population: Population
    data: str
    split: str | None
    scores: tuple[Floats, Floats]
    """The original's and the candidate's: conditions x studies x labels."""
    truth: Integers
    """Studies x findings: 1, 0 or UNKNOWN."""
    patients: Integers
    conditions: tuple[Condition, ...] = (CLEAN,)
    factors: tuple[Factor, ...] = ()


@dataclass(frozen=True, eq=False)
class JudgeCandidate(Order[Gate]):
    task = "overread.tasks.gating:judge_candidate"
    cards: tuple[ModelCard, ModelCard]
    """The original's and the candidate's."""
    cohorts: tuple[Tested, ...]
    """On unchanged images."""
    shifted: Tested | None
    targets: frozenset[Condition]
    plausible: frozenset[Condition]
    criteria: GateCriteria
    seed: int
    resamples: int
