"""Headers and features of both sides' images, from a worker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from overread.domain.cases import Excluded
from overread.domain.errors import InputError, WorkerCrashed
from overread.domain.settings import Device
from overread.domain.sources import Source
from overread.domain.tools import ModelVersion
from overread.jobs.drift_orders import Described, DescribeImages, EmbedImages
from overread.jobs.image_orders import Unreadable
from overread.jobs.order import Order
from overread.operations.drifting.sides import Side
from overread.operations.operation import Context
from overread.operations.source_checks import undecodable_cases

_Ordering = Callable[[tuple[Source, ...]], Order[Described | Unreadable]]


@dataclass
class Descriptions:
    """By the images' hashes."""

    described: dict[str, Described] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    def unreadable(self, side: Side) -> list[Excluded]:
        return [
            Excluded(file=case.file, reason=reason)
            for case in side.drawn
            if (reason := self.faults.get(case.image.sha256))
        ]


def by_fixed_features(context: Context, sides: Sequence[Side]) -> Descriptions:
    return _describe(context, sides, DescribeImages)


def by_model(
    context: Context, sides: Sequence[Side], model: ModelVersion, device: Device | None
) -> Descriptions | None:
    """None if the model does not expose its features."""
    if not context.workspace.blobs.is_whole(model.sha256):
        raise InputError(f"The stored weights of '{model.name}' are damaged. Add the model again.")
    chosen = device or context.workspace.settings().device
    found = _describe(context, sides, lambda sources: EmbedImages(model, sources, chosen))
    return found if found.described or found.faults else None


def _describe(context: Context, sides: Sequence[Side], order: _Ordering) -> Descriptions:
    found = Descriptions()

    def describe_the_rest() -> None:
        sources = tuple(
            case.source(side.selection.dataset.folder)
            for side in sides
            for case in side.drawn
            if case.image.sha256 not in found.described and case.image.sha256 not in found.faults
        )
        for answer in context.workers.stream(order(sources), context.job):
            if isinstance(answer, Unreadable):
                found.faults[answer.image] = answer.reason
            else:
                found.described[answer.image] = answer

    try:
        describe_the_rest()
    except WorkerCrashed:
        known = len(found.faults)
        for side in sides:
            left = {at.file: at for at in side.drawn if at.image.sha256 not in found.described}
            folder = side.selection.dataset.folder
            for file, reason in undecodable_cases(context, folder, list(left.values())).items():
                found.faults[left[file].image.sha256] = reason
        if len(found.faults) == known:
            raise
        describe_the_rest()
    return found
