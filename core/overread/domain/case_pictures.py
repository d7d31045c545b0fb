"""The images of one explained case, as bytes at the model's input size."""

import io
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from overread.domain.picture import Picture
from overread.domain.record import Floats

Pixels = NDArray[np.uint8]
"""Rows x columns, with a last axis of three for colour."""

_BRIGHTER, _DARKER = np.array([1.0, 0.55, 0.1]), np.array([0.15, 0.6, 1.0])
_OUTLINE = np.array([0.45, 0.95, 0.55])
FULL_COLOUR = 0.2
"""The change that a difference map shows in full colour. It is fixed, so faint edits look faint."""
DIFFERENCE_KEY = (
    f"In a difference, orange is brighter and blue darker, in full at {FULL_COLOUR:.0%} of the "
    "grey scale; green outlines the region. In a map of evidence, orange speaks for the finding "
    "and blue against it."
)


@dataclass(frozen=True, eq=False)
class _Stored:
    def packed(self) -> bytes:
        arrays = {at.name: getattr(self, at.name) for at in fields(self)}
        stream = io.BytesIO()
        np.savez_compressed(stream, **{name: at for name, at in arrays.items() if at is not None})
        return stream.getvalue()

    @classmethod
    def unpacked(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return cls(**{at.name: arrays.get(at.name) for at in fields(cls)})


@dataclass(frozen=True, eq=False)
class CasePictures(_Stored):
    original: Pixels
    candidates: Pixels
    region: Pixels
    anatomy: Pixels | None
    grad_cam: Pixels | None
    occlusion: Pixels | None
    """In both maps, mid-grey speaks neither for the label nor against it."""
    similar: Pixels
    """Thumbnails."""


@dataclass(frozen=True, eq=False)
class MeanPictures(_Stored):
    original: Floats
    change: Floats
    """Signed, in grey."""
    anatomy: Floats | None


def plain(pixels: Pixels) -> Picture:
    return Picture(pixels.astype(np.float32) / 255)


def grey(values: Floats) -> Floats:
    return np.asarray(values.mean(axis=2) if values.ndim == 3 else values)


def morphed(original: Pixels, edited: Pixels, share: float) -> Pixels:
    return np.asarray(np.rint(original + share * (edited.astype(float) - original)), np.uint8)


def difference_map(original: Pixels, edited: Pixels) -> Picture:
    before = plain(original).values
    change = plain(edited).values - before
    # A change of hue alone must show too.
    return tinted(before, np.copysign(grey(np.abs(change)), grey(change)) / FULL_COLOUR)


def mean_map(mean: MeanPictures) -> Picture:
    """Scaled to its own peak, since edits in different places mostly cancel."""
    picture = tinted(mean.original, mean.change / max(float(np.abs(mean.change).max()), 1e-9))
    return picture if mean.anatomy is None else outlined(picture, mean.anatomy)


def evidence_map(original: Pixels, evidence: Pixels) -> Picture:
    amounts = 2 * plain(evidence).values - 1
    # Squared and pale, so that the anatomy still shows under a broad map.
    return tinted(plain(original).values, 0.6 * amounts * np.abs(amounts))


def tinted(image: Floats, amounts: Floats) -> Picture:
    """Orange toward 1, and blue toward -1."""
    weight = 0.85 * np.abs(amounts).clip(max=1)[..., None]
    colour = np.where(amounts[..., None] > 0, _BRIGHTER, _DARKER)
    return Picture((0.7 * grey(image)[..., None] * (1 - weight) + colour * weight).astype("f4"))


def outlined(picture: Picture, mask: Floats | Pixels) -> Picture:
    inside = mask > mask.max() / 2
    padded = np.pad(inside, 1)
    core = padded[2:, 1:-1] & padded[:-2, 1:-1] & padded[1:-1, 2:] & padded[1:-1, :-2]
    values = np.atleast_3d(picture.values)
    return Picture(np.where((inside & ~core)[..., None], _OUTLINE, values).astype("f4"))
