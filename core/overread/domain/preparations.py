"""The common ways of preparing an image for a model, by name, and variants of a card."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from overread_models.card import InputSpec, ModelCard

Aspect = Literal["scaling", "resize", "intensity", "size", "output", "quirk"]
Quirk = Literal["inverted", "blue_first", "trimmed"]

SCALING_NAMES = {
    "imagenet": "ImageNet",
    "unit": "0 to 1",
    "signed": "−1 to 1",
    "byte": "0 to 255",
    "xrv": "torchxrayvision (−1024 to 1024)",
}
RESIZE_NAMES = {
    "stretch": "stretched to fit",
    "center_crop": "cropped at the centre",
    "pad": "padded with black",
}
INTENSITY_NAMES = {
    "display": "as displayed",
    "min_max": "from darkest to brightest pixel",
    "stored": "as stored, with no window",
}
CT_WINDOWS = {
    "lung": (-600.0, 1500.0),
    "soft tissue": (40.0, 400.0),
    "bone": (400.0, 1800.0),
    "brain": (40.0, 80.0),
    "wide": (0.0, 2000.0),
}
"""Level and width, in Hounsfield units."""
QUIRK_NAMES: dict[Quirk, str] = {
    "inverted": "black and white exchanged",
    "blue_first": "red and blue exchanged, as OpenCV reads them",
    "trimmed": "the edges trimmed, as by Resize(256) and CenterCrop(224)",
}
"""What an author may have done, and no card can say."""
TRIMMED_SHARE = 224 / 256

_RANGES = {"signed": (-1.0, 1.0), "byte": (0.0, 255.0), "xrv": (-1024.0, 1024.0)}
_IMAGENET: dict[int, dict[str, Any]] = {
    3: {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)},
    1: {"mean": (0.449,), "std": (0.226,)},
}
_COMMONEST_SIDE = 224
_COMMON_SIDES = (128, 224, 256, 299, 320, 384, 512)


def scaling_fields(name: str, channels: int) -> dict[str, Any]:
    plain = {"range": _RANGES.get(name, (0.0, 1.0)), "mean": (0.0,), "std": (1.0,)}
    return plain | _IMAGENET[channels] if name == "imagenet" else plain


def scaling_of(spec: InputSpec) -> str | None:
    """By effect: a mean and std of 0.5 are "−1 to 1" too. None if it is no common one."""
    for name in SCALING_NAMES:
        named = spec.model_copy(update=scaling_fields(name, spec.channels))
        if np.allclose(black_and_white(spec), black_and_white(named), rtol=1e-4, atol=1e-6):
            return name
    return None


def black_and_white(spec: InputSpec) -> np.ndarray[Any, Any]:
    """What the network is given for each, in each channel."""
    return np.asarray((np.array(spec.range)[:, None] - spec.mean) / spec.std)


def input_text(spec: InputSpec) -> str:
    windows = "; ".join(f"level {level:g}, width {width:g}" for level, width in spec.window)
    scaling = SCALING_NAMES.get(scaling_of(spec) or "", "custom")
    return (
        f"{INTENSITY_NAMES.get(spec.intensity) or f'in a CT window ({windows})'}, "
        f"{RESIZE_NAMES[spec.resize]}, {shape_text(spec)} {'voxels' if spec.depth else 'pixels'}, "
        f"{scaling} scaling"
    )


def shape_text(spec: InputSpec) -> str:
    return " × ".join(map(str, spec.shape))


@dataclass(frozen=True)
class Variant:
    """A card, and how it differs from the one being checked."""

    card: ModelCard
    quirk: Quirk | None = None
    changes: tuple[tuple[Aspect, str], ...] = ()

    @property
    def aspects(self) -> set[Aspect]:
        return {aspect for aspect, _ in self.changes}

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(words for _, words in self.changes)

    def with_card(self, aspect: Aspect, words: str, **fields: Any) -> "Variant":
        changes = (*self.changes, (aspect, words))
        return replace(self, card=self.card.model_copy(update=fields), changes=changes)

    def with_input(self, aspect: Aspect, words: str, **fields: Any) -> "Variant":
        return self.with_card(aspect, words, input=self.card.input.model_copy(update=fields))


@dataclass(frozen=True)
class Room:
    """Which changes could make a difference to the images and the model at hand."""

    resize: bool = True
    stored: bool = True
    hounsfield: bool = False
    colour: bool = False
    squashed: bool = False
    """The card's scores are as narrow as a sigmoid or softmax applied twice leaves them."""
    any_size: bool = False
    """The card's size is only a guess."""
    slight: bool = False
    """Also the changes that scores reveal, and labels hardly could."""


def one_change_from(variant: Variant, room: Room) -> list[Variant]:
    changed = (*_inputs(variant, room), *_outputs(variant, room), *_quirks(variant, room))
    return [each for each in changed if each.changes[-1][0] not in variant.aspects]


def _inputs(variant: Variant, room: Room) -> Iterator[Variant]:
    spec = variant.card.input
    for name, words in SCALING_NAMES.items():
        if name != scaling_of(spec):
            fields = scaling_fields(name, spec.channels)
            yield variant.with_input("scaling", f"{words} scaling", **fields)
    for name, words in RESIZE_NAMES.items() if room.resize else ():
        if name != spec.resize:
            yield variant.with_input("resize", f"images {words}", resize=name)
    for name, words in INTENSITY_NAMES.items():
        if name != spec.intensity and (name != "stored" or room.stored):
            yield variant.with_input("intensity", f"images {words}", intensity=name, window=())
    for name, window in CT_WINDOWS.items() if room.hounsfield else ():
        if (window,) != spec.window:
            words = f"the {name} CT window"
            yield variant.with_input("intensity", words, intensity="hu", window=(window,))
    if spec.depth:
        # Volumes have no customary sizes.
        return
    for side in _COMMON_SIDES if room.slight or room.any_size else (_COMMONEST_SIDE,):
        if (side, side) != spec.size:
            yield variant.with_input("size", f"{side} × {side} pixels", size=(side, side))


def _outputs(variant: Variant, room: Room) -> Iterator[Variant]:
    card = variant.card
    if card.output != "logits":
        return
    if room.squashed:
        words = "its outputs used as they are, with no second sigmoid or softmax"
        yield variant.with_card("output", words, output="probabilities")
    if not room.slight or len(card.labels) < 2 or card.loading.columns:
        return
    if card.task != "multilabel":
        yield variant.with_card("output", "a sigmoid for each output", task="multilabel")
    else:
        words = "a softmax over the outputs"
        yield variant.with_card("output", words, task="multiclass", thresholds={})


def _quirks(variant: Variant, room: Room) -> Iterator[Variant]:
    possible = {
        "inverted": True,
        "blue_first": room.colour and variant.card.input.channels == 3,
        "trimmed": room.slight,
    }
    for quirk, words in QUIRK_NAMES.items():
        if possible[quirk]:
            yield replace(variant, quirk=quirk, changes=(*variant.changes, ("quirk", words)))
