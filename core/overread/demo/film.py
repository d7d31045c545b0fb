"""From summed attenuation to the picture a viewer shows."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from overread.demo.canvas import Canvas, Layer


def expose(
    canvas: Canvas, attenuation: Layer, fat: float, rng: np.random.Generator
) -> NDArray[np.float32]:
    # Fewer photons pass through thick parts, so those are the noisier.
    mottle = rng.uniform(0.045, 0.075) * canvas.size / 384 * np.exp(0.06 * attenuation)
    signal = attenuation + mottle * rng.standard_normal(attenuation.shape, dtype=np.float32)
    # Digital radiographs are edge-enhanced before anyone sees them.
    signal += rng.uniform(0.15, 0.4) * (signal - canvas.blur(signal, 0.018))
    # Automatic exposure control makes up for most of the patient's build.
    mid_grey = rng.uniform(10.8, 12.6) + 1.5 * fat
    # A film's curve: a toe in the air, steepest over the lungs, a long shoulder in the abdomen.
    response = (np.maximum(signal, 0) / mid_grey) ** rng.uniform(2.1, 2.7)
    brightness = 0.03 + 1.04 * response / (1 + response) + 0.001 * signal
    marked = np.maximum(brightness, 0.92 * _lead_markers(canvas.size))
    return np.asarray(np.clip(marked, 0.0, 1.0), dtype=np.float32)


@lru_cache(maxsize=4)
def _lead_markers(size: int) -> Layer:
    """The side marker, and a word that keeps a stray copy from passing for a patient."""
    markers = Image.new("L", (size, size))
    draw = ImageDraw.Draw(markers)
    for text, left, height in (("PHANTOM", 0.025, 0.03), ("L", 0.925, 0.05)):
        font = ImageFont.load_default(max(height * size, 4))
        draw.text((left * size, 0.018 * size), text, fill=255, font=font)
    return np.asarray(markers, np.float32) / 255
