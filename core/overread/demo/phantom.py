"""Generated frontal chest radiographs, with and without a consolidation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from overread.demo.canvas import Canvas
from overread.demo.consolidation import draw_consolidation
from overread.demo.film import expose
from overread.demo.patient import Stream, draw_patient, random_stream
from overread.demo.skeleton import draw_skeleton
from overread.demo.thorax import draw_thorax
from overread.demo.vessels import draw_vessels

DEFAULT_SIZE = 384
SMALLEST_SIZE = 64
_VISIBLE_ATTENUATION = 0.8  # about as dense as a rib


@dataclass(frozen=True)
class Phantom:
    image: NDArray[np.float32]  # as displayed, 0 to 1, bone white
    lungs: NDArray[np.bool_]
    lesion: NDArray[np.bool_]  # all false without a finding


class Chest:
    """One patient at one visit. The anatomy is the slow part, so it is drawn once and kept."""

    def __init__(self, seed: int, *, size: int = DEFAULT_SIZE, visit: int = 0) -> None:
        if size < SMALLEST_SIZE:
            raise ValueError(f"A phantom needs at least {SMALLEST_SIZE} pixels a side, not {size}.")
        self._seed, self._visit = seed, visit
        self.patient = patient = draw_patient(seed, visit)
        self._canvas = canvas = Canvas(patient, size)
        self._thorax = draw_thorax(canvas, patient, random_stream(seed, Stream.SOFT_TISSUE))
        bones = draw_skeleton(canvas, patient, random_stream(seed, Stream.SKELETON))
        vessels = draw_vessels(canvas, patient, random_stream(seed, Stream.VESSELS))
        # Vessels show only where air surrounds them.
        self._markings = vessels * np.sqrt(np.maximum(self._thorax.aeration, 0))
        self._attenuation = self._thorax.attenuation + bones + self._markings

    def radiograph(self, *, finding: bool, take: int = 0) -> Phantom:
        """Another take has another exposure, other noise and another consolidation."""
        added = self._canvas.blank()
        if finding:
            rng = random_stream(self._seed, Stream.LESION, self._visit, take)
            added = draw_consolidation(self._canvas, self._thorax, rng)
        # Consolidation hides the vessels that run through it.
        attenuation = self._attenuation + added * (1 - 0.12 * np.minimum(self._markings, 3))
        rng = random_stream(self._seed, Stream.EXPOSURE, self._visit, take)
        lungs = self._thorax.lung_fields > 0.5
        return Phantom(
            image=expose(self._canvas, attenuation, self.patient.fat, rng),
            lungs=lungs,
            lesion=lungs & (added > _VISIBLE_ATTENUATION),
        )


def chest_phantom(seed: int, *, finding: bool, size: int = DEFAULT_SIZE) -> Phantom:
    """The same seed gives the same patient, exposure and noise, with or without the finding."""
    return Chest(seed, size=size).radiograph(finding=finding)
