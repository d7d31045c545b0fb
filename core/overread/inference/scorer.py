"""A network and its card, turning images into scores."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from overread.domain.errors import InputError
from overread.domain.plan import Condition
from overread.domain.record import Floats
from overread.domain.settings import Device
from overread.domain.wording import condition_text
from overread.inference.devices import choose_device, describe
from overread.inference.preprocess import normalise
from overread.shifts.apply import apply_shift
from overread_models.architectures import load_network
from overread_models.card import ModelCard

# For 224 x 224 images. Small batches stay in a CPU's cache.
_BATCH_SIZES = {"cpu": 4, "mps": 32, "cuda": 128}
_MOST_ENLARGEMENT = 4


def open_scorer(weights: Path, card: ModelCard, device: Device) -> "Scorer":
    return Scorer(load_network(weights, card).module, card, choose_device(device))


class Scorer:
    def __init__(self, module: torch.nn.Module, card: ModelCard, device: torch.device) -> None:
        self._module = module.to(memory_format=torch.channels_last)
        self._card = card
        self.device = device
        self.batch_size = _batch_size(device, card)
        self.device_name = describe(device)
        self._placed = device.type == "cpu"

    def score(
        self, images: Tensor, hashes: Sequence[str], condition: Condition, seed: int
    ) -> Floats:
        """A row for each image and a column for each label."""
        rows: list[Tensor] = []
        done = 0
        while done < len(images):
            batch = slice(done, done + self.batch_size)
            try:
                rows.append(self._outputs(images[batch], hashes[batch], condition, seed))
            except RuntimeError as error:
                if "out of memory" not in str(error) or self.device.type == "cpu":
                    raise
                self._use_less_memory()
            else:
                done += len(rows[-1])
        outputs = torch.cat(rows)
        if not outputs.isfinite().all():
            raise InputError(
                f"The model gave outputs that are not numbers ({condition_text(condition)}). "
                "Check the range, mean and std on its card."
            )
        return scores_from_outputs(outputs, self._card)

    def _outputs(
        self, images: Tensor, hashes: Sequence[str], condition: Condition, seed: int
    ) -> Tensor:
        if not self._placed:
            self._module.to(self.device)
            self._placed = True
        with torch.inference_mode():
            shifted = apply_shift(images.to(self.device), condition, seed, hashes)
            inputs = normalise(shifted, self._card.input)
            outputs: Tensor = self._module(inputs.contiguous(memory_format=torch.channels_last))
            return outputs.cpu()

    def _use_less_memory(self) -> None:
        if self.batch_size > 1:
            self.batch_size //= 2
            return
        self.device_name = f"cpu, after {self.device_name} ran out of memory"
        self.device = torch.device("cpu")
        self.batch_size = _batch_size(self.device, self._card)
        self._placed = False


def _batch_size(device: torch.device, card: ModelCard) -> int:
    rows, columns = card.input.size
    return max(
        1, int(_BATCH_SIZES[device.type] * min(224**2 / (rows * columns), _MOST_ENLARGEMENT))
    )


def scores_from_outputs(outputs: Tensor, card: ModelCard) -> Floats:
    # In float32, confident scores round to exactly 1 and tie in the ranking metrics.
    values = outputs.double()
    if card.output == "probabilities":
        if values.min() < 0 or values.max() > 1:
            raise InputError(
                "The card says that the model gives probabilities, but its outputs lie outside "
                '0 to 1. Set output = "logits".'
            )
    elif card.task == "multilabel" or values.shape[1] == 1:
        values = values.sigmoid()
    else:
        values = values.softmax(dim=1)
    if values.shape[1] < len(card.labels):
        # A single output is the score of the finding; the other label gets the rest.
        columns = [values if label in card.findings else 1 - values for label in card.labels]
        values = torch.cat(columns, dim=1)
    return np.asarray(values.numpy())
