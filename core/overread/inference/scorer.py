"""A network and its card, turning images into scores."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor

from overread.domain.calibration import calibrated
from overread.domain.errors import InputError
from overread.domain.plan import Condition
from overread.domain.record import Floats
from overread.domain.settings import Device
from overread.domain.wording import condition_text
from overread.inference.acceleration import accelerated
from overread.inference.devices import choose_device, describe, is_out_of_memory
from overread.inference.preprocess import normalise
from overread.inference.probing import failing_clearly, made_up_inputs
from overread.inference.slices import Prepared
from overread.shifts.apply import apply_shift
from overread.shifts.surroundings import Surroundings
from overread_models.card import ModelCard
from overread_models.loading import load_network
from overread_models.network import Network
from overread_models.runner import Runner

# For 224 x 224 images. Small batches stay in a CPU's cache.
_BATCH_SIZES = {"cpu": 4, "mps": 32, "cuda": 128}
_MOST_ENLARGEMENT = 4
# A traced or frozen program may have the CPU built in.
_TIED_TO_THE_CPU = ("same device", "should be the same", "not currently implemented for")
_ROUNDING = 1e-6


def open_runner(weights: Path, card: ModelCard) -> tuple[Runner, Network]:
    network = load_network(weights, card)
    runner = Runner(network, card.loading)
    with failing_clearly(card.input):
        runner.find_batch_size(made_up_inputs(card.input)[:1])
    return runner, network


def open_scorer(
    weights: Path, card: ModelCard, device: Device, *, accelerate: bool = False
) -> "Scorer":
    """Only a network that was built by name is accelerated; a graph runs as it was exported."""
    chosen = choose_device(device)
    runner, network = open_runner(weights, card)
    scorer = Scorer(runner, card, torch.device("cpu") if network.cpu_only else chosen, runner.batch)
    if network.cpu_only:
        scorer.device_name = f"cpu ({network.library} does not use the GPU)"
    # ONNX Runtime's 3-D convolutions are slower than torch's.
    if accelerate and network.architectures and not network.is_3d:
        inputs = made_up_inputs(card.input)
        faster, scorer.acceleration = accelerated(
            network.module,
            inputs.mT if card.loading.transposed else inputs,
            on_cpu=chosen.type == "cpu",
        )
        scorer.module = Runner(replace(network, module=faster), card.loading)
    return scorer


class Scorer:
    def __init__(
        self,
        module: torch.nn.Module,
        card: ModelCard,
        device: torch.device,
        fixed_batch: int | None = None,
    ) -> None:
        self.module = module
        self._card = card
        self.least_batch = fixed_batch or 1
        self.device = device
        self.batch_size = self._usual_batch_size()
        self.device_name = describe(device)
        self.acceleration = ""
        self._placed = device.type == "cpu"

    @property
    def description(self) -> str:
        return self.device_name + (f" ({self.acceleration})" if self.acceleration else "")

    def score(
        self, images: Tensor, hashes: Sequence[str], condition: Condition, seed: int
    ) -> Floats:
        """A row for each image and a column for each label."""
        slices = (
            Prepared(name, image[None], Surroundings())
            for name, image in zip(hashes, images, strict=True)
        )
        return self.score_slices([(condition, each) for each in slices], seed)

    def score_slices(self, shown: Sequence[tuple[Condition, Prepared]], seed: int) -> Floats:
        """Each under its own condition, so that batches stay full however few need one."""
        rows: list[Tensor] = []
        done = 0
        while done < len(shown):
            try:
                rows.append(self._outputs(shown[done : done + self.batch_size], seed))
            except RuntimeError as error:
                if not self._recover(error):
                    raise
            else:
                done += len(rows[-1])
        outputs = torch.cat(rows)
        if not (finite := outputs.isfinite().all(dim=1)).all():
            condition = shown[int(finite.int().argmin())][0]
            raise InputError(
                f"The model gave outputs that are not numbers ({condition_text(condition)}). "
                "Check the range, mean and std on its card."
            )
        return scores_from_outputs(outputs, self._card)

    def _outputs(self, shown: Sequence[tuple[Condition, Prepared]], seed: int) -> Tensor:
        if not self._placed:
            self.module.to(self.device)
            self._placed = True
        # Grey and colour images cannot share a tensor before they are normalised.
        alike = groupby(shown, lambda pair: (pair[0], pair[1].pixels.shape[1]))
        with torch.inference_mode():
            inputs = [self._inputs(at, [pair[1] for pair in run], seed) for (at, _), run in alike]
            outputs: Tensor = self.module(torch.cat(inputs) if inputs[1:] else inputs[0])
            return outputs.cpu()

    def _inputs(self, condition: Condition, slices: list[Prepared], seed: int) -> Tensor:
        images = torch.cat([each.pixels for each in slices]).to(self.device)
        names, around = [at.name for at in slices], [at.surroundings for at in slices]
        return normalise(apply_shift(images, condition, seed, names, around), self._card.input)

    def _recover(self, error: RuntimeError) -> bool:
        """Whether there is another way to try."""
        on_cpu = self.device.type == "cpu"
        if is_out_of_memory(error):
            if self.batch_size > self.least_batch:
                self.batch_size = max(self.least_batch, self.batch_size // 2)
            elif on_cpu:
                raise InputError(
                    "This computer has too little free memory to run the model. "
                    "Close other programs, and try again."
                )
            else:
                self._move_to_cpu(f"after {self.device_name} ran out of memory")
            return True
        if not on_cpu and any(sign in str(error).lower() for sign in _TIED_TO_THE_CPU):
            self._move_to_cpu(f"as the model does not run on {self.device_name}")
            return True
        return False

    def _move_to_cpu(self, reason: str) -> None:
        self.device_name = f"cpu, {reason}"
        self.device = torch.device("cpu")
        self.batch_size = self._usual_batch_size()
        self._placed = False

    def _usual_batch_size(self) -> int:
        """A whole number of the model's own batches, so that little is spent on padding."""
        pixels = math.prod(self._card.input.shape)
        size = _BATCH_SIZES[self.device.type] * min(224**2 / pixels, _MOST_ENLARGEMENT)
        return max(1, int(size) // self.least_batch) * self.least_batch


def scores_from_outputs(outputs: Tensor, card: ModelCard) -> Floats:
    # In float32, confident scores round to exactly 1 and tie in the ranking metrics.
    values = outputs.double()
    if card.output == "probabilities":
        if values.min() < -_ROUNDING or values.max() > 1 + _ROUNDING:
            raise InputError(
                "The card says that the model gives probabilities, but its outputs lie outside "
                '0 to 1. Set output = "logits".'
            )
        values = values.clamp(0, 1)
    elif card.task == "multilabel" or values.shape[1] == 1:
        values = values.sigmoid()
    else:
        values = values.softmax(dim=1)
    if values.shape[1] < len(card.labels):
        # A single output is the score of the finding; the other label gets the rest.
        columns = [values if label in card.findings else 1 - values for label in card.labels]
        values = torch.cat(columns, dim=1)
    return calibrated(card, values.numpy())
