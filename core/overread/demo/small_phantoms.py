"""Generated images on which to show the shifts. Each is in 0-1, with any colours last."""

import numpy as np

from overread.demo.sketch import PIXEL, X, Y, below, painted, radius, texture
from overread.domain.record import Floats

_HAEMATOXYLIN, _EOSIN = np.array([0.6, 0.74, 0.3]), np.array([0.12, 0.85, 0.4])
_GLANDS = ((-0.45, -0.42, 0.36), (0.48, -0.3, 0.3), (-0.02, 0.5, 0.38), (0.98, 0.7, 0.3))


def liver_ultrasound() -> Floats:
    """A curved probe's view, after speckle reduction, of a liver with a cyst and two veins."""
    rng = np.random.default_rng(0)
    depth, angle = np.hypot(X, Y + 1.35), np.arctan2(X, Y + 1.35)
    echo = 0.42 + 0.015 * texture(rng, 6)
    wall = 0.5 + 0.2 * np.sin(75 * depth + 0.8 * texture(rng, 9))
    echo = painted(echo, below(depth, 0.74, 0.015), wall)
    echo += 0.17 * below(np.abs(angle - 0.17), 0.1, 0.02) * below(-depth, -1.35, 0.05)
    for centre, radii, turn in (((-0.3, 0.05), (0.17, 0.04), 0.6), ((-0.1, 0.4), (0.05, 0.04), 0)):
        echo = painted(echo, below(radius(centre, radii, turn), 1.35, 0.25), 0.72)
        echo = painted(echo, below(radius(centre, radii, turn), 1, 0.2), 0.08)
    echo = painted(echo, below(radius((0.22, -0.1), (0.15, 0.14)), 1, 0.08), 0.03)
    dome = radius((0.2, -0.2), (1.15, 0.92))
    echo = painted(echo, below(-dome, -1, 0.04), 0.2)
    echo = painted(echo, np.exp(-(((dome - 1) / 0.025) ** 2)) * below(-Y, -0.1, 0.2), 0.9)
    echo *= (1.15 - 0.15 * depth) * (1 + 0.09 * texture(rng, 0.7, 1.8))
    sector = below(np.abs(angle), 0.5, 0.004) * below(np.abs(depth - 1.39), 0.9, 0.005)
    return np.asarray((echo * sector).clip(0, 1))


def stained_glands() -> Floats:
    """Glands in stroma, in haematoxylin and eosin."""
    rng = np.random.default_rng(0)
    eosin = (0.5 + 0.13 * texture(rng, 0.9, 3.5) + 0.08 * texture(rng, 5)).clip(0.05)
    haematoxylin = np.full(X.shape, 0.07)
    nuclei = [
        ((x, y), (rng.uniform(0.022, 0.05), 0.019), rng.normal(0, 0.5))
        for x, y in rng.uniform(-1, 1, (170, 2))
        if all(np.hypot(x - across, y - down) > size + 0.04 for across, down, size in _GLANDS)
    ]
    for x, y, size in _GLANDS:
        outward = radius((x, y), (size, size)) + 0.025 * texture(rng, 5)
        cells = below(outward, 1, 0.02)
        eosin = painted(eosin, below(outward, 1.06, 0.02), 0.15)
        eosin = painted(eosin, cells, 0.42 + 0.07 * texture(rng, 1.2))
        haematoxylin = painted(haematoxylin, cells, 0.3)
        lumen = below(outward, 0.36, 0.03)
        eosin, haematoxylin = painted(eosin, lumen, 0.03), painted(haematoxylin, lumen, 0.02)
        for turn in np.linspace(0, 2 * np.pi, int(size * 75), endpoint=False):
            out = size * rng.normal(0.78, 0.035)
            nuclei.append(((x + out * np.cos(turn), y + out * np.sin(turn)), (0.05, 0.024), turn))
    chromatin = 1 + 0.2 * texture(rng, 0.7)
    for centre, radii, turn in nuclei:
        nucleus = below(radius(centre, radii, turn), 1, 0.2)
        haematoxylin = painted(haematoxylin, nucleus, rng.uniform(1.1, 1.8) * chromatin)
        eosin = painted(eosin, nucleus, 0.2)
    density = haematoxylin[..., None] * _HAEMATOXYLIN + eosin[..., None] * _EOSIN
    return np.asarray(np.exp(-density).clip(0, 1))


def skin_naevus() -> Floats:
    """A mole with a pigment network, through a dermatoscope."""
    rng = np.random.default_rng(0)
    outward = radius((0.03, 0), (0.58, 0.45), 0.5) + 0.07 * texture(rng, 9)
    outward += 0.03 * texture(rng, 2.5)
    network = below(np.abs(texture(rng, 1.4)), 0.45, 0.3)
    melanin = below(outward, 1, 0.13) * (0.5 + 0.3 * network + 0.07 * texture(rng, 6))
    melanin += 0.55 * below(outward, 0.5, 0.3) + 0.012 * texture(rng, 0.8)
    blood = 0.02 * texture(rng, 8) + 0.012 * texture(rng, 1.5)
    density = melanin[..., None] * (0.72, 1.05, 1.25) + blood[..., None] * (0.2, 1, 0.8)
    return np.asarray((np.exp(-density) * (0.87, 0.71, 0.64)).clip(0, 1))


def retina() -> Floats:
    """A fundus photograph: the disc, the macula and the arcades."""
    rng = np.random.default_rng(0)
    shade = 1 - 0.25 * (X**2 + Y**2) + 0.02 * texture(rng, 3)
    shade -= 0.3 * below(radius((-0.12, 0.02), (1, 1)), 0.1, 0.12)
    colour = shade[..., None] * (0.8, 0.38, 0.17)
    disc = below(radius((0.45, 0), (0.12, 0.135)), 1, 0.25)
    colour = painted(colour, disc[..., None], np.array([0.97, 0.8, 0.5]))
    for side in (-1, 1):
        for reach, sweep in ((0.45, -1.0), (0.6, -0.9), (0.9, -0.7), (1.0, 0.15), (0.55, 0.8)):
            along = (side * Y / reach).clip(0, 1.2)
            course = 0.45 + sweep * (0.15 * along + along**4) + 0.012 * texture(rng, 6)
            away = X - course
            pixels = np.abs(away) / np.linalg.norm(np.gradient(away), axis=0).clip(PIXEL / 2)
            vessel = below(pixels, 1.1, 0.7) * (side * Y > 0) * below(along, 1.05, 0.08)
            colour = painted(colour, 0.7 * vessel[..., None], np.array([0.5, 0.11, 0.07]))
    return np.asarray((colour * below(np.hypot(X, Y), 0.95, 0.006)[..., None]).clip(0, 1))
