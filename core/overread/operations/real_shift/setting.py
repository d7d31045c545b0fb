"""What a comparison is made on: which patients, at which size, and with which shifts."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from overread.audit.notes import DICOM_MODALITIES
from overread.domain import catalogue
from overread.domain.cases import Case
from overread.domain.real_shift import Side
from overread.domain.version import __version__
from overread.domain.wording import count, join
from overread.operations.selection import Selection
from overread_models.card import InputSpec, Modality, ModelCard

_AS_DISPLAYED = InputSpec(size=(224, 224))
_MOST_PATIENTS, _PATIENTS_AT_ANY_SIZE = 200, 40
_MOST_PIXELS = 20_000_000
"""On each side. A sample is held in memory, so one of large images is smaller."""


@dataclass(frozen=True)
class Setting:
    selections: dict[Side, Selection]
    card: ModelCard | None
    stated_modality: Modality | None
    seed: int

    @property
    def spec(self) -> InputSpec:
        return self.card.input if self.card else _AS_DISPLAYED

    @property
    def most(self) -> int:
        rows, columns = self.spec.size
        return min(_MOST_PATIENTS, max(_PATIENTS_AT_ANY_SIZE, _MOST_PIXELS // (rows * columns)))

    @cached_property
    def drawn(self) -> dict[Side, list[Case]]:
        """Twice as many as are needed, in case some cannot be read."""
        return {
            side: _one_for_each_patient(selection.cases, self.seed)[: 2 * self.most]
            for side, selection in self.selections.items()
        }

    @cached_property
    def modality(self) -> Modality:
        if self.stated_modality:
            return self.stated_modality
        if self.card and self.card.modality != "other":
            return self.card.modality
        stated = {case.image.modality for case in self._sampled} - {"", "OT"}
        fitting = (name for name, codes in DICOM_MODALITIES.items() if stated and stated <= codes)
        return next(fitting, "other")

    @property
    def shifts(self) -> tuple[str, ...]:
        return tuple(name for name in self._suited if name not in catalogue.IN_THE_SCANNER)

    @cached_property
    def fingerprint(self) -> str:
        parts = (
            {side: [case.image.sha256 for case in cases] for side, cases in self.drawn.items()},
            self.spec.model_dump(),
            [catalogue.shift(name).model_dump() for name in self.shifts],
            self.modality,
            self.seed,
            __version__,
        )
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def notes(self) -> Iterator[str]:
        if self.card is None:
            yield (
                "No model was named, so the images were compared as displayed, stretched to "
                f"{self.spec.size[0]} px square. Levels in pixels refer to that size."
            )
        if self.modality == "other":
            yield "The modality is not known, so only general shifts were tried. Name it for more."
        if skipped := [name for name in self._suited if name in catalogue.IN_THE_SCANNER]:
            yield f"Not tried, as they need more than a finished slice: {join(skipped)}."
        if volumes := sum(case.image.slices > 1 for case in self._sampled):
            yield f"The middle slice stands for the whole, in {count(volumes, 'volume')}."
        if unknown := sum(not case.patient_known for case in self._sampled):
            yield (
                f"With no patient id, each of {count(unknown, 'image')} counts as a patient. If "
                "some are of one person, a chance difference looks surer than it is."
            )
        images = Counter(case.image.sha256 for case in self._sampled)
        if twice := sum(number > 1 for number in images.values()):
            yield f"The samples have {count(twice, 'image')} in common, and so look more alike."

    @property
    def _suited(self) -> list[str]:
        return [name for name, at in catalogue.shifts().items() if self.modality in at.modalities]

    @property
    def _sampled(self) -> list[Case]:
        return [case for cases in self.drawn.values() for case in cases[: self.most]]


def _one_for_each_patient(cases: list[Case], seed: int) -> list[Case]:
    """In an order that depends on the seed alone, and not on how the files were listed."""

    def lot(name: str) -> bytes:
        return hashlib.sha256(f"{seed}/{name}".encode(errors="replace")).digest()

    distinct = {case.image.sha256: case for case in cases}
    chosen = {distinct[image].patient: distinct[image] for image in sorted(distinct, key=lot)}
    return [chosen[patient] for patient in sorted(chosen, key=lot)]
