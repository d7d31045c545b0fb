"""The order for an audit's subgroups."""

from dataclasses import dataclass

from overread.domain.plan import AuditPlan
from overread.domain.record import Floats, Integers
from overread.domain.subgroups import Factor, Subgroups
from overread.jobs.order import Order
from overread_models.card import ModelCard


@dataclass(frozen=True, eq=False)
class ExamineSubgroups(Order[Subgroups]):
    task = "overread.tasks.subgroups:examine"
    card: ModelCard
    scores: Floats
    """Studies x the card's labels."""
    truth: Integers | None
    patients: Integers
    factors: tuple[Factor, ...]
    plan: AuditPlan
    seed: int
    resamples: int
