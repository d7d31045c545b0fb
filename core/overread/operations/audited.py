"""What the checks that follow an audit's scoring are given."""

from collections.abc import Mapping
from dataclasses import dataclass

from overread.domain.cases import Case
from overread.domain.plan import AuditPlan
from overread.domain.record import Floats, Integers
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.operations.selection import Selection
from overread.operations.studies import Studies


@dataclass(frozen=True, eq=False)
class Audited:
    model: ModelVersion
    plan: AuditPlan
    selection: Selection
    """The images that were scored."""
    studies: Studies
    baseline: Floats
    """Studies x the card's labels, on unchanged images."""
    truth: Integers | None
    """Studies x the card's findings: 1, 0 or UNKNOWN. None without labels."""
    label_column: str | None
    patients: Integers
    """For each study."""
    traits: Mapping[str, Floats]
    """By the hash of each image or volume: `image_traits` of its middle slice, as displayed."""
    seed: int
    resamples: int
    device: Device | None

    @property
    def first_images(self) -> list[Case]:
        """One for each study."""
        cases = self.selection.cases
        return [cases[members[0]] for members in self.studies]
