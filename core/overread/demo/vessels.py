"""The hila and the lung markings: vessel trees grown in three dimensions, then projected."""

import numpy as np

from overread.demo.canvas import Canvas, Deposit, Layer, Points
from overread.demo.patient import LEFT, RIGHT, Patient

_GENERATIONS = 6
_DENSITY_PER_RADIUS = 320.0

# Segmental vessels: where each leaves the hilum (outward, down), its direction in degrees below
# the horizontal, its first length and its radius. Upright, the lower ones are the fuller.
_SEGMENTS = np.array(
    [
        (-0.005, -0.015, -78, 0.070, 0.0040),
        (0.000, -0.015, -55, 0.070, 0.0042),
        (0.005, -0.010, -30, 0.060, 0.0038),
        (0.010, 0.005, -5, 0.060, 0.0038),
        (0.015, 0.030, 20, 0.065, 0.0042),
        (0.022, 0.060, 40, 0.075, 0.0048),
        (0.026, 0.080, 58, 0.080, 0.0054),
        (0.026, 0.085, 76, 0.085, 0.0054),
        (0.005, 0.090, 84, 0.085, 0.0046),
        (-0.020, 0.120, 38, 0.085, 0.0046),
    ]
)


def draw_vessels(canvas: Canvas, patient: Patient, rng: np.random.Generator) -> Layer:
    blood = Deposit(canvas)
    # The left hilum lies higher than the right.
    for side, x, y in ((RIGHT, -0.092, 0.44), (LEFT, 0.102, 0.412)):
        y += 0.3 * patient.inspiration
        blood.add_rod(
            [
                (x - side * 0.04, y - 0.022, 0.016, 0.5),
                (x - side * 0.004, y - 0.006, 0.02, 2.6),
                (x + side * 0.014, y + 0.036, 0.014, 2.6),
                (x + side * 0.026, y + 0.085, 0.01, 1.3),
                (x + side * 0.032, y + 0.12, 0.007, 0.0),
            ]
        )
        _grow_tree(blood, canvas, np.array([x, y]), side, rng)
    parenchyma = 0.13 * canvas.texture(rng, 0.008) + 0.12 * canvas.texture(rng, 0.018)
    return canvas.blur(blood.project(), 0.002) + parenchyma


def _grow_tree(
    blood: Deposit, canvas: Canvas, hilum: Points, side: int, rng: np.random.Generator
) -> None:
    count = len(_SEGMENTS)
    starts = hilum + _SEGMENTS[:, :2] * [side, 1] + rng.normal(0, 0.004, (count, 2))
    angles = np.radians(_SEGMENTS[:, 2] + rng.normal(0, 6, count))
    headings = np.stack([side * np.cos(angles), np.sin(angles), rng.normal(0, 0.3, count)], axis=1)
    lengths, radii = _SEGMENTS[:, 3], _SEGMENTS[:, 4] * rng.uniform(0.9, 1.12)
    for _ in range(_GENERATIONS):
        headings /= np.linalg.norm(headings, axis=1, keepdims=True)
        spans = lengths * rng.uniform(0.6, 1.3, len(lengths))
        bends = rng.normal(0, 0.22, (len(starts), 1, 2))
        t = np.linspace(0, 1, int(1.2 * lengths.max() * canvas.size) + 3)[:, None]
        paths = starts[:, None] + spans[:, None, None] * t * (headings[:, None, :2] + bends * t)
        tapered = radii[:, None] * (1 - 0.2 * t[:, 0])
        # A vessel that runs towards the film is short and dense.
        end_on = 1 / np.maximum(np.hypot(headings[:, 0], headings[:, 1]), 0.4)
        blood.add_rods(paths, tapered, _DENSITY_PER_RADIUS * tapered * end_on[:, None])

        # Each forks into a larger branch that keeps its course and a smaller one that turns off.
        fork = rng.normal(0, 0.42, headings.shape)
        starts = np.tile(paths[:, -1], (2, 1))
        headings = np.vstack([headings + 0.45 * fork, headings - 1.2 * fork])
        lengths = np.concatenate([0.76 * lengths, 0.66 * lengths])
        radii = np.concatenate([0.85 * radii, 0.72 * radii])
