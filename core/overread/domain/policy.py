"""An augmentation policy: an audit's own shifts, drawn at random for each training image."""

from overread.domain.plan import Condition
from overread.domain.record import Record

ANY_CROP = "zoom_in"
"""In a policy this is a crop of any shape and place, each side drawn between `low` and 1. Crops
of one shape teach a model to lean on a film's proportions, which a real crop changes."""


class PolicyShift(Record):
    shift: str
    probability: float
    """That an image gets it, unless that image is left untouched."""
    low: float | None = None
    high: float | None = None
    """The level is drawn evenly between these, and rounded if the shift's levels are whole.
    None for a shift without levels."""
    broke_at: tuple[float | None, ...] = ()
    """In each direction, the level at which the audit saw the model fail. Empty if it did not."""
    reason: str = ""


class LeftOutShift(Record):
    shift: str
    reason: str


class Policy(Record):
    audit: str | None = None
    """The run that it was made from."""
    shifts: tuple[PolicyShift, ...] = ()
    """In the order in which they are applied. Each is drawn independently of the others."""
    untouched: float = 0.0
    """The share of the images that get none."""
    left_out: tuple[LeftOutShift, ...] = ()

    @property
    def targets(self) -> list[Condition]:
        """Where the model failed: what a repair has to mend."""
        return [
            Condition(shift=at.shift, level=level) for at in self.shifts for level in at.broke_at
        ]
