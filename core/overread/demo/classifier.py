"""A small network trained on the spot, so the demo has a real model to audit and no download."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import timm
import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional

from overread.demo.phantom import Chest

_FILE_STEM = "phantom-classifier"
# A very small ResNet from timm. In the same few seconds resnet10t and LCNet learn much less.
_ARCHITECTURE = "test_resnet"
_INPUT_SIZE = 96
_MEAN, _STD = 0.5, 0.25

# Far beyond the seeds of the demo's studies, so the audit meets no patient seen in training.
_FIRST_PATIENT_SEED = 2**62
_PATIENTS = 120
_PAIRS_PER_PATIENT = 3
# Shrunk to the input size, these are all but the same as full-size phantoms, and far cheaper.
_DRAWING_SIZE = 2 * _INPUT_SIZE
_DRAWING_SHARE = 0.3  # of the time, for the progress bar

_STEPS = 250
_PAIRS_PER_STEP = 8
_LEARNING_RATE = 4e-3
_LARGEST_SHIFT = 4

_CARD = f"""\
architecture = "timm/{_ARCHITECTURE}"
modality = "radiograph"
intended_use = "Flags consolidation on generated chest phantoms. A demo, not for clinical use."
task = "binary"
labels = ["normal", "consolidation"]
output = "logits"

[input]
size = [{_INPUT_SIZE}, {_INPUT_SIZE}]
resize = "stretch"
channels = 3
intensity = "display"
range = [0.0, 1.0]
mean = {[_MEAN] * 3}
std = {[_STD] * 3}

[thresholds]
consolidation = 0.5
"""


def train_classifier(folder: Path, seed: int) -> Iterator[float]:
    """Train from scratch and write the weights and their card, yielding the fraction done."""
    folder.mkdir(parents=True, exist_ok=True)
    pairs = []
    for patient in range(_PATIENTS):
        with _one_thread():
            pairs += _draw_pairs(_FIRST_PATIENT_SEED + seed * _PATIENTS + patient)
        yield _DRAWING_SHARE * (patient + 1) / _PATIENTS

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network = timm.create_model(_ARCHITECTURE, num_classes=2)
    for step in _fit(network, torch.stack(pairs), torch.Generator().manual_seed(seed)):
        yield _DRAWING_SHARE + (1 - _DRAWING_SHARE) * step / _STEPS

    weights = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    _write_whole(folder / f"{_FILE_STEM}.safetensors", save(weights))
    _write_whole(folder / f"{_FILE_STEM}.toml", _CARD.encode())
    yield 1.0


@contextmanager
def _one_thread() -> Iterator[None]:
    """Work this small gains little from threads, and on a busy machine they stall each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _draw_pairs(patient_seed: int) -> list[Tensor]:
    """Films without and with a finding and alike in all else, which leaves one thing to learn."""
    chest = Chest(patient_seed, size=_DRAWING_SIZE)
    pairs = []
    for take in range(_PAIRS_PER_PATIENT):
        films = [chest.radiograph(finding=finding, take=take).image for finding in (False, True)]
        pair = torch.stack([torch.from_numpy(film) for film in films])[:, None]
        pairs.append(functional.interpolate(pair, _INPUT_SIZE, mode="bilinear", antialias=True))
    return pairs


def _fit(network: nn.Module, pairs: Tensor, generator: torch.Generator) -> Iterator[int]:
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=_STEPS)
    labels = torch.tensor([0, 1]).repeat(_PAIRS_PER_STEP)
    for step in range(_STEPS):
        with _one_thread(), torch.enable_grad():
            chosen = torch.randperm(len(pairs), generator=generator)[:_PAIRS_PER_STEP]
            images = torch.cat([_shifted(pair, generator) for pair in pairs[chosen]])
            batch = ((images - _MEAN) / _STD).expand(-1, 3, -1, -1)
            logits = network(batch.contiguous(memory_format=torch.channels_last))
            loss = functional.cross_entropy(logits, labels, label_smoothing=0.05)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
        schedule.step()
        yield step


def _shifted(images: Tensor, generator: torch.Generator) -> Tensor:
    """The only augmentation. Noise, blur and zoom are left for an audit to find."""
    top, left = torch.randint(2 * _LARGEST_SHIFT + 1, (2,), generator=generator).tolist()
    padded = functional.pad(images, [_LARGEST_SHIFT] * 4, mode="replicate")
    return padded[..., top : top + _INPUT_SIZE, left : left + _INPUT_SIZE]


def _write_whole(path: Path, content: bytes) -> None:
    """An interrupted run must not leave half a file under the real name."""
    unfinished = path.with_name(path.name + ".part")
    unfinished.write_bytes(content)
    unfinished.replace(path)
