"""What each step of training is shown. It depends on the seed and the step alone, so that a
training that was stopped goes on exactly as it would have."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from overread.domain.errors import InputError
from overread.domain.record import Floats, Integers
from overread.domain.training import Population
from overread.inference.preprocess import normalise
from overread.jobs.training_orders import Lesson
from overread.training.augmentation import Augment, augmenting
from overread.training.examples import Images

_IMITATING = 0.5
"""Of the replayed cases, the share that is made to look like the new ones."""
_MOST_UNREADABLE_IN_A_ROW = 50


@dataclass(frozen=True, eq=False)
class Batch:
    inputs: Tensor
    truth: Tensor


def class_balancing(truth: Integers) -> Floats:
    """Each case's share of the draws, such that a finding's presence and absence weigh alike."""
    shares = np.zeros(len(truth))
    # In a multi-class table, the absent side of each class would favour the common classes again.
    sides = (1,) if truth.shape[1] > 1 and (np.abs(truth).sum(axis=1) == 1).all() else (0, 1)
    for side in sides:
        members = truth == side
        shares += (members / np.maximum(members.sum(axis=0), 1)).sum(axis=1)
    return np.asarray(shares / shares.sum())


class Batches:
    def __init__(
        self,
        lesson: Lesson,
        images: Images,
        device: torch.device,
        imitate: Augment | None = None,
        augment: Augment | None = None,
    ) -> None:
        self._lesson, self._images, self._device = lesson, images, device
        self._imitate, self._augment = imitate, augment or augmenting(lesson.policy)
        settings = lesson.settings
        old = settings.batch_size
        if "new" in lesson.fit:
            old = min(int(np.ceil(settings.replay * old)), old - 1)
        counts: dict[Population, int] = {"old": old, "new": settings.batch_size - old}
        self._counts = {name: count for name, count in counts.items() if count}
        self._shares = {
            name: class_balancing(at.truth)
            if settings.resample
            else np.full(len(at.truth), 1 / len(at.truth))
            for name, at in lesson.fit.items()
        }

    @property
    def replays(self) -> bool:
        return "old" in self._counts

    @property
    def prevalence(self) -> Floats:
        """Of each finding, among the labels that the batches hold."""
        present, absent = (
            sum(
                count * self._shares[name] @ (self._lesson.fit[name].truth == side)
                for name, count in self._counts.items()
            )
            for side in (1, 0)
        )
        return np.asarray(np.clip(present / np.maximum(present + absent, 1e-12), 1e-3, 1 - 1e-3))

    def at(self, step: int) -> Batch:
        chance = np.random.default_rng([self._lesson.settings.seed, 0, step])
        inputs, truth = [], []
        for name, count in self._counts.items():
            for place, case in enumerate(self._drawn(name, step, count)):
                pixels, labels = self._readable(name, case, chance)
                if self._imitate and name == "old" and place < _IMITATING * count:
                    pixels = self._imitate(pixels, chance)
                inputs.append(normalise(self._augment(pixels, chance), self._lesson.card.input))
                truth.append(labels)
        return Batch(torch.cat(inputs), torch.tensor(np.array(truth), device=self._device))

    def old_as_they_are(self, number: int, count: int) -> Tensor:
        chance = np.random.default_rng([self._lesson.settings.seed, 1, number])
        cases = chance.choice(len(self._shares["old"]), count, p=self._shares["old"])
        pixels = (self._readable("old", case, chance)[0] for case in cases)
        return torch.cat([normalise(each, self._lesson.card.input) for each in pixels])

    def _drawn(self, name: Population, step: int, count: int) -> list[int]:
        size = len(self._shares[name])
        places = [divmod(at, size) for at in range(step * count, (step + 1) * count)]
        epochs = {epoch: self._epoch(name, epoch) for epoch in {epoch for epoch, _ in places}}
        return [int(epochs[epoch][place]) for epoch, place in places]

    def _epoch(self, name: Population, epoch: int) -> Integers:
        """Each case comes as often as its share says, to within one."""
        shares = self._shares[name]
        chance = np.random.default_rng([self._lesson.settings.seed, 2, name == "new", epoch])
        order = chance.permutation(len(shares))
        marks = (np.arange(len(shares)) + chance.random()) / len(shares)
        found = np.searchsorted(np.cumsum(shares[order]), marks).clip(max=len(shares) - 1)
        return chance.permutation(order[found])

    def _readable(
        self, name: Population, case: int, chance: np.random.Generator
    ) -> tuple[Tensor, Integers]:
        """Another case stands in for one that cannot be read, which `Images` counts."""
        examples = self._lesson.fit[name]
        for _ in range(_MOST_UNREADABLE_IN_A_ROW):
            if (pixels := self._images.of(examples.sources[case])) is not None:
                return pixels.to(self._device), examples.truth[case]
            case = int(chance.choice(len(examples.sources), p=self._shares[name]))
        raise InputError(
            f"The training images cannot be read: {self._images.unreadable[-1].reason}. Connect "
            "their folder again, and resume."
        )
