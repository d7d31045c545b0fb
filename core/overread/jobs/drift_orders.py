"""Orders that describe images for a comparison, with what a worker sends back."""

from dataclasses import dataclass

from overread.domain.acquisition import Acquisition
from overread.domain.record import Floats
from overread.domain.settings import Device
from overread.domain.sources import Source
from overread.domain.tools import ModelVersion
from overread.jobs.image_orders import Unreadable
from overread.jobs.order import Order


@dataclass(frozen=True)
class Described:
    image: str
    acquisition: Acquisition
    features: tuple[Floats, ...]
    """In groups, which count equally."""
    scores: Floats | None = None
    """The slices that the card chooses x its labels, where a model gave the features."""
    fixed_too: tuple[Floats, ...] = ()
    """Where a model gave them, the fixed features as well, so that nothing is decoded twice."""


@dataclass(frozen=True)
class DescribeImages(Order[Described | Unreadable]):
    task = "overread.tasks.describing:describe_images"
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class EmbedImages(Order[Described | Unreadable]):
    """Answers with nothing if the model does not expose its features."""

    task = "overread.tasks.embedding:embed_images"
    model: ModelVersion
    sources: tuple[Source, ...]
    device: Device


@dataclass(frozen=True)
class ReadAcquisitions(Order[Acquisition]):
    """Answers once for each source, in order; with nothing stated for one that cannot be read."""

    task = "overread.tasks.describing:read_acquisitions"
    sources: tuple[Source, ...]
