"""One side's images, held at the input size, and how they look under a recipe of shifts."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from overread.domain.real_shift import Recipe
from overread.inference.slices import Prepared
from overread.real_shift.features import FINE_ASPECTS, Features, describe
from overread.real_shift.levels import moves
from overread.shifts.apply import apply_shift
from overread.shifts.tone import luminance
from overread_models.card import InputSpec

_PIXELS_IN_A_BATCH = 4 * 224**2


def shifted(images: Sequence[Prepared], recipe: Recipe, spec: InputSpec, seed: int) -> Tensor:
    """The images must have the same channels."""
    pixels = torch.cat([image.pixels for image in images])
    names, around = [at.name for at in images], [at.surroundings for at in images]
    for step in recipe:
        pixels = apply_shift(pixels, step, seed, names, around)
    return luminance(pixels) if spec.channels == 1 else pixels


class Sample:
    """Each image is of another patient."""

    def __init__(
        self, images: Sequence[Prepared], spec: InputSpec, modality: str, seed: int
    ) -> None:
        self.images, self._spec, self._seed = images, spec, seed
        self._moves = moves(modality)
        self._known: dict[Recipe, Features] = {}

    def __len__(self) -> int:
        return len(self.images)

    @property
    def colour(self) -> bool:
        return any(image.pixels.shape[1] > 1 for image in self.images)

    def features(self, recipe: Recipe = (), first: int | None = None) -> Features:
        """Of the first images, or of all. Sharpness and grain are taken without the moves."""
        still = self._described(tuple(at for at in recipe if at.shift not in self._moves), first)
        return self._described(recipe, first) | {name: still[name] for name in FINE_ASPECTS}

    def _described(self, recipe: Recipe, first: int | None) -> Features:
        wanted = len(self.images[:first])
        parts = [self._known[recipe]] if recipe in self._known else []
        done = len(parts[0]["tones"]) if parts else 0
        parts += [self._describe(batch, recipe) for batch in self._batches(done, wanted)]
        known = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        self._known[recipe] = known
        return {name: values[:wanted] for name, values in known.items()}

    def _describe(self, batch: list[Prepared], recipe: Recipe) -> Features:
        pixels = shifted(batch, recipe, self._spec, self._seed)
        # All are rounded alike, or one side's bit depth would count as a difference in grain.
        return describe((pixels * 255).round() / 255)

    def _batches(self, start: int, stop: int) -> list[list[Prepared]]:
        most = max(1, _PIXELS_IN_A_BATCH // int(np.prod(self._spec.size)))
        batches: list[list[Prepared]] = []
        for image in self.images[start:stop]:
            last = batches[-1] if batches else []
            if 0 < len(last) < most and last[0].pixels.shape == image.pixels.shape:
                last.append(image)
            else:
                batches.append([image])
        return batches
