"""A finished repair as it is stored: what was tried, what was chosen, and how it was judged."""

from typing import Literal

from pydantic import Field

from overread.domain.audit import Estimate
from overread.domain.audit_run import AuditedModel
from overread.domain.gate import Figure, Gate
from overread.domain.policy import Policy
from overread.domain.record import Record
from overread.domain.training import Part, Population, Training
from overread_models.card import Calibration

Remedy = Literal["threshold", "recalibration", "batch_norm", "fine_tuning"]
REMEDIES: tuple[Remedy, ...] = ("threshold", "recalibration", "batch_norm", "fine_tuning")
"""Cheapest first."""

REGULATORY_WARNING = (
    "Changing a model, or its threshold, can make the hospital its manufacturer in law, and can "
    "void the maker's clearance and warranty. Ask the maker and your regulatory lead before a "
    "changed model is used on patients."
)


class Trial(Record):
    """One remedy, or with None the model as it was."""

    remedy: Remedy | None
    not_tried: str | None = None
    """Why not."""
    change: str = ""
    """What it changes, in words."""
    thresholds: dict[str, float] = Field(default_factory=dict)
    calibration: dict[str, Calibration] = Field(default_factory=dict)
    selection: dict[Population, Estimate] = Field(default_factory=dict)
    """Balanced accuracy on the selection cases. These chose the remedy, so they flatter it."""
    seconds: float = 0.0


class Repair(Record):
    run: str
    created_at: str
    tool: str
    """The model, or the tool without weights, that was repaired."""
    original: AuditedModel | None
    candidate: str
    """The name that it is kept under, and by which it is approved."""
    candidate_model: AuditedModel | None
    """Both are None for a tool without weights, whose candidate is the chosen trial's settings."""
    accepted: bool
    """It passed the gate. It is in use only once a named person approves it."""
    before: tuple[Figure, ...]
    after: tuple[Figure, ...]
    remedy: Remedy
    why_chosen: str
    trials: tuple[Trial, ...]
    policy: Policy | None
    training: Training | None
    parts: tuple[Part, ...]
    gate: Gate
    seed: int
    versions: dict[str, str]
    notes: tuple[str, ...]
    only_for: str = ""
    """Of a tool without weights: the version and scanner to which the proposal is confined."""
    warning: str = REGULATORY_WARNING

    @property
    def chosen(self) -> Trial:
        return next(trial for trial in self.trials if trial.remedy == self.remedy)
