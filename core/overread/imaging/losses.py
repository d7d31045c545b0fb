"""Marking what is left of a study or series that has lost an image at import."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from overread.domain.cases import ImageFacts
from overread.domain.found import LeftOut


@dataclass(frozen=True, slots=True, kw_only=True)
class LostImage(LeftOut):
    """A refused DICOM file whose header can still be read."""

    header: Mapping[str, Any]
    """Fields of ImageFacts."""


def with_losses(
    images: dict[str, ImageFacts], headers: Iterable[Mapping[str, Any]]
) -> dict[str, ImageFacts]:
    kept = {part.instance_uid for file, image in images.items() for part in image.parts_of(file)}
    # A damaged copy of a sound file is no loss.
    lost = [at for at in headers if not at["instance_uid"] or at["instance_uid"] not in kept]
    studies = {_study(header) for header in lost}
    series = {header["series_uid"] for header in lost} - {""}
    marked = {}
    for file, image in images.items():
        if (image.study_uid or image.accession) and _study(dict(image)) in studies:
            gaps = ("gaps",) if image.positions and image.series_uid in series else ()
            irregularities = tuple(dict.fromkeys((*image.irregularities, *gaps)))
            changes = {"study_incomplete": True, "irregularities": irregularities}
            marked[file] = image.model_copy(update=changes)
    return images | marked


def _study(header: Mapping[str, Any]) -> tuple[str, str]:
    return header["patient_id"], header["study_uid"] or header["accession"]
