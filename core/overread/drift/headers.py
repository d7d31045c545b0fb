"""The facts of the index and of the DICOM headers, as measures."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from overread.domain.acquisition import ACQUISITION_FACTS, Acquisition
from overread.domain.cases import ImageFacts
from overread.domain.record import Floats
from overread.drift.measures import Measure

_TEXTS = {"scanner": "Scanner", "modality": "Modality", "view": "View", "sex": "Sex"}
_NUMBERS: dict[str, tuple[str, str, Callable[[ImageFacts], float | None]]] = {
    "age": ("Age", "years", lambda image: image.age_years),
    "rows": ("Matrix height", "pixels", lambda image: image.rows),
    "columns": ("Matrix width", "pixels", lambda image: image.columns),
}


def header_measures(
    images: Sequence[ImageFacts], acquisitions: Sequence[Acquisition]
) -> Iterator[Measure]:
    for name, title in _TEXTS.items():
        yield Measure(name, title, "metadata", [getattr(image, name) for image in images])
    for name, (title, unit, read) in _NUMBERS.items():
        yield Measure(name, title, "metadata", _numbers([read(image) for image in images]), unit)
    if any(image.slices > 1 for image in images):
        yield Measure("slices", "Slices", "metadata", _numbers([at.slices for at in images]))
    if not any(image.is_dicom for image in images):
        return
    modalities = {image.modality for image in images}
    for name, fact in ACQUISITION_FACTS.items():
        values = [each.get(name) for each in acquisitions]
        expected = not fact.modalities or modalities & set(fact.modalities)
        if not expected and all(value is None for value in values):
            continue
        if fact.unit is None:
            yield Measure(name, fact.title, "metadata", [str(value or "") for value in values])
        else:
            yield Measure(name, fact.title, "metadata", _numbers(values), fact.unit)


def _numbers(values: Sequence[Any]) -> Floats:
    """To four figures: 0.139 and 0.13899999 are one pixel spacing."""
    return np.array([np.nan if value is None else float(f"{value:.4g}") for value in values])
