"""Small drawn images of different patients, as two sites might have made them."""

import numpy as np
from PIL import Image

SIDE = 32


def ring(generator, kept=1.0, noise=0.0):
    """Drawn afresh for a field of view that keeps that much of each side."""
    y, x = np.meshgrid(*[(np.arange(SIDE) + 0.5 - SIDE / 2) * 2 / SIDE * kept] * 2, indexing="ij")
    radius = np.hypot(x - generator.normal(0, 0.03), y - generator.normal(0, 0.03))
    wall = np.exp(-(((radius - generator.normal(0.5, 0.02)) / 0.15) ** 2))
    shown = generator.uniform(0.2, 0.3) + 0.1 * y + generator.uniform(0.4, 0.5) * wall
    return generator.normal(shown, noise).clip(0, 1).astype(np.float32)


def write_rings(folder, patients, seed, **changes):
    generator = np.random.default_rng(seed)
    folder.mkdir()
    for number in range(patients):
        pixels = np.rint(ring(generator, **changes) * 255).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"MRN{seed}{number:03d}.png")
    return folder
