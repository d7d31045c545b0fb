"""The finding: air space filled with fluid."""

import numpy as np

from overread.demo.canvas import Canvas, Deposit, Layer, smoothstep
from overread.demo.thorax import Thorax


def draw_consolidation(canvas: Canvas, thorax: Thorax, rng: np.random.Generator) -> Layer:
    """The added attenuation: a patchy opacity that blots out any border it touches."""
    x, y = _centre_in_lung(canvas, thorax, rng)
    radius, elongation = rng.uniform(0.055, 0.11), rng.uniform(0.8, 1.3)
    distance = np.sqrt(canvas.radius_squared((x, y), (radius * elongation, radius / elongation)))
    lobules, acini = canvas.texture(rng, 0.05), canvas.texture(rng, 0.016)
    opacity = smoothstep(distance + 0.16 * lobules + 0.09 * acini, 1.3, 0.35)
    opacity *= smoothstep(distance, 1.6, 1.2) * (1 + 0.07 * acini)
    opacity *= 1 - _air_bronchograms(canvas, x, y, radius, rng)
    # Fluid can only replace the air there is, so the opacity thins towards the chest wall.
    lung = thorax.aeration * (canvas.x * x > 0)
    # Little of it spreads behind the heart or the dome, where no reader could be asked to see it.
    lung *= smoothstep(canvas.blur(thorax.lung_fields, 0.012), 0.0, 0.35)
    added: Layer = rng.uniform(3.4, 7.6) * opacity * lung
    return added


def _centre_in_lung(
    canvas: Canvas, thorax: Thorax, rng: np.random.Generator
) -> tuple[float, float]:
    well_inside = canvas.blur(thorax.lung_fields, 0.025) > 0.9
    xs, ys = canvas.x[well_inside], canvas.y[well_inside]
    # The pixel nearest a drawn point, so the place does not depend on the film's size.
    x, y = rng.choice([-1, 1]) * rng.uniform(0.12, 0.27), rng.uniform(0.23, 0.68)
    nearest = np.argmin((xs - x) ** 2 + (ys - y) ** 2)
    return float(xs[nearest]), float(ys[nearest])


def _air_bronchograms(
    canvas: Canvas, x: float, y: float, radius: float, rng: np.random.Generator
) -> Layer:
    """Bronchi that stay open, fanning out from the direction of the hilum."""
    air = Deposit(canvas)
    course = np.arctan2(y - 0.43, x - np.sign(x) * 0.06)
    root = (x - 0.7 * radius * np.cos(course), y - 0.7 * radius * np.sin(course))
    for spread in (-0.45, 0.0, 0.45):
        knots = [(*root, 0.0035, 0.03)]
        for reach, width, lucency in ((0.6, 0.003, 0.22), (1.3, 0.0018, 0.05)):
            angle = course + spread * reach + rng.normal(0, 0.1)
            step = reach * radius * np.array([np.cos(angle), np.sin(angle)])
            knots.append((root[0] + step[0], root[1] + step[1], width, lucency))
        air.add_rod(knots)
    return np.minimum(canvas.blur(air.project(), 0.002), 0.3)
