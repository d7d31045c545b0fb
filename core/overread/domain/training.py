"""How a network is trained, on which cases, and how that went."""

from typing import Literal

from pydantic import Field

from overread.domain.record import Record

Population = Literal["old", "new", "shifted"]
"""The data that was given first; the new cases of a decline; the first under an audit's shifts."""
Role = Literal["fit", "select", "test"]
Unfreezing = Literal["full", "partial", "head", "gradual"]
Anchor = Literal["none", "l2sp", "fisher"]
Loss = Literal["plain", "weighted", "focal"]


class TrainingSettings(Record):
    steps: int = Field(ge=1)
    """The most that are taken. With the batch size, this is the training budget."""
    batch_size: int = Field(ge=2)
    learning_rate: float = Field(gt=0)
    """At its peak. It rises for a tenth of the steps, then falls along a cosine."""
    weight_decay: float = Field(0.0, ge=0)
    unfreeze: Unfreezing = "full"
    anchor: Anchor = "none"
    anchor_strength: float = Field(0.0, ge=0)
    replay: float = Field(0.5, ge=0, lt=1)
    """The share of old cases in each batch, where there are new ones."""
    loss: Loss = "plain"
    resample: bool = True
    """Draw the classes equally often."""
    checks: int = Field(4, ge=1)
    """How often the selection cases are scored, at even intervals."""
    patience: int | None = Field(None, ge=1)
    """Stop after this many checks without a gain."""
    seed: int = 0


class CurvePoint(Record):
    step: int
    loss: float
    """In training, since the point before."""
    selection: dict[Population, float] = Field(default_factory=dict)
    """Balanced accuracy on the selection cases. Empty between checks."""


class Curve(Record):
    steps: int
    points: tuple[CurvePoint, ...] = ()
    start: dict[Population, float] = Field(default_factory=dict)
    """Balanced accuracy on the selection cases before the first step, where it was measured."""


class Training(Record):
    settings: TrainingSettings
    curve: Curve
    best_step: int
    """Whose weights were kept."""
    stopped_early: bool
    resumed_from: int | None
    device: str
    precision: str
    trained_parameters: int
    seconds: float


class Part(Record):
    """One group of cases and what it was used for. No patient is in two parts."""

    role: Role
    population: Population
    data: str
    split: str | None
    """None if Overread made the split itself."""
    studies: int
    images: int
    patients: int
    present: dict[str, int]
    """For each finding, the studies that have it."""
    sha256: str
    """Of the sorted hashes and labels of its images."""
