"""One network, scoring under several variants of its card."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

from overread.domain.preparations import TRIMMED_SHARE, Variant
from overread.domain.settings import Device
from overread.inference.devices import choose_device
from overread.inference.preprocess import to_channels
from overread.inference.scorer import Scorer, open_runner
from overread_models.card import InputSpec, ModelCard


def open_scorers(
    weights: Path, card: ModelCard, variants: tuple[Variant, ...], device: Device
) -> list[Scorer]:
    runner, network = open_runner(weights, card)
    chosen = torch.device("cpu") if network.cpu_only else choose_device(device)
    return [Scorer(runner, variant.card, chosen, runner.batch) for variant in variants]


def look_of(variant: Variant) -> tuple[object, ...]:
    """Variants with the same look get the same pixels."""
    spec = variant.card.input
    return spec.size, spec.resize, spec.intensity, spec.window, variant.quirk


def pixels_for(variant: Variant, resized: Callable[[InputSpec], Tensor]) -> Tensor:
    """`resized` gives one slice, or one volume, as a card asks for it."""
    spec = variant.card.input
    if variant.quirk == "trimmed":
        rows, columns = spec.size
        larger = round(rows / TRIMMED_SHARE), round(columns / TRIMMED_SHARE)
        whole = resized(spec.model_copy(update={"size": larger, "resize": "center_crop"}))
        top, left = (larger[0] - rows) // 2, (larger[1] - columns) // 2
        return to_channels(whole[..., top : top + rows, left : left + columns], spec)
    pixels = to_channels(resized(spec), spec)
    if variant.quirk == "inverted":
        return 1 - pixels
    return pixels.flip(1) if variant.quirk == "blue_first" else pixels
