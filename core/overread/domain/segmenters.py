"""Networks that outline anatomy."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from overread.domain.record import Record
from overread_models.card import InputSpec, Modality

ZONES = ("upper", "middle", "lower")


class SegmenterCard(Record):
    modality: Modality
    anatomy: str = Field(min_length=1)
    """All of its regions together, such as "the lungs"."""
    regions: tuple[str, ...] = Field(min_length=1)
    """One for each channel of its output. An empty name skips a channel, such as the background."""
    trained_on: str = Field(min_length=1)
    output: Literal["logits", "probabilities"] = "logits"
    exclusive: bool = False
    """Each pixel goes to its highest channel, as after a softmax."""
    zones: bool = False
    """Each region is cut into upper, middle and lower thirds."""
    least_share: float = Field(0.0, ge=0, lt=1)
    """Of the image. An outline with a smaller region is not believed."""
    input: InputSpec

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.input.depth or self.input.resize != "stretch":
            raise ValueError('a segmenter takes one whole 2-D image, with resize = "stretch"')
        named = list(filter(None, self.regions))
        if not named or len(set(named)) < len(named):
            raise ValueError("regions must have distinct names")
        if self.exclusive and len(self.regions) < 2:
            raise ValueError("exclusive needs two or more regions")
        return self

    @property
    def parts(self) -> list[str]:
        """The regions, and any zones."""
        named = list(filter(None, self.regions))
        return named + [zone_name(at, zone) for at in named for zone in ZONES] * self.zones


def zone_name(region: str, zone: str) -> str:
    return f"{region.removesuffix(' lung')} {zone} zone"


class Segmenter(Record):
    name: str
    file: Path
    sha256: str
    card: SegmenterCard
    shipped: bool

    @property
    def credit(self) -> str:
        return f"The segmenter '{self.name}' outlines {self.card.anatomy}. {self.card.trained_on}"
