"""Drawing in the patient's coordinates, onto images whose values add up like attenuation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from overread.demo.patient import Patient

Layer = NDArray[np.floating[Any]]
Points = NDArray[np.floating[Any]]
Landmarks = Sequence[tuple[float, float]] | Points

_SUPERSAMPLING = 3


def smoothstep(values: Layer, start: float, end: float) -> Layer:
    """0 at `start`, 1 at `end`, with no visible corner at either."""
    # In place, since this runs on whole films dozens of times for each phantom.
    share = values - float(start)
    share /= float(end - start)
    share.clip(0.0, 1.0, out=share)
    eased: Layer = share * -2
    eased += 3
    eased *= share
    eased *= share
    return eased


def curve(landmarks: Landmarks, *, closed: bool = False, steps: int = 8) -> Points:
    """A Catmull-Rom spline through the landmarks; any further columns are interpolated too."""
    knots = np.asarray(landmarks, dtype=float)
    if closed:
        knots = np.vstack([knots[-1], knots, knots[:2]])
    else:
        knots = np.vstack([2 * knots[0] - knots[1], knots, 2 * knots[-1] - knots[-2]])
    before, start, end, after = (knots[i : len(knots) - 3 + i, None] for i in range(4))
    t = np.linspace(0, 1, steps, endpoint=False)[:, None]
    spans = start + 0.5 * t * (
        end - before
        + t * (2 * before - 5 * start + 4 * end - after)
        + t * t * (3 * (start - end) + after - before)
    )  # fmt: skip
    return np.vstack([spans.reshape(-1, knots.shape[1]), knots[-2]])


def _resized(layer: Layer, size: int, resampling: Image.Resampling) -> Layer:
    return np.asarray(Image.fromarray(layer.astype(np.float32)).resize((size, size), resampling))


class Canvas:
    """A square film with the patient placed on it. `x` and `y` locate each pixel in the patient."""

    def __init__(self, patient: Patient, size: int) -> None:
        self.size = size
        self.pixel = 1 / size
        cos, sin = np.cos(patient.tilt), np.sin(patient.tilt)
        self._matrix = size * np.diag([patient.width, patient.height]) @ [[cos, sin], [-sin, cos]]
        self._origin = size * (0.5 + np.array(patient.offset)) - np.array([0, 0.5]) @ self._matrix
        inverse = np.linalg.inv(self._matrix).astype(np.float32)
        columns, rows = (np.arange(size) - self._origin[:, None]).astype(np.float32)
        self.x: Layer = columns * inverse[0, 0] + rows[:, None] * inverse[1, 0]
        self.y: Layer = columns * inverse[0, 1] + rows[:, None] * inverse[1, 1]

    def to_pixels(self, points: Points) -> Points:
        pixels: Points = points @ self._matrix + self._origin
        return pixels

    def blank(self) -> Layer:
        return np.zeros((self.size, self.size), np.float32)

    def blur(self, layer: Layer, sigma: float) -> Layer:
        pixels = sigma * self.size
        if pixels < 2:
            return np.asarray(ndimage.gaussian_filter(layer, pixels, truncate=3, mode="nearest"))
        # A wide blur looks the same on a coarse grid and costs far less there.
        coarse_size = round(2 / sigma)
        coarse = _resized(layer, coarse_size, Image.Resampling.BOX)
        coarse = ndimage.gaussian_filter(coarse, 2, mode="nearest")
        return _resized(coarse, self.size, Image.Resampling.BILINEAR)

    def texture(self, rng: np.random.Generator, grain: float) -> Layer:
        """Smooth noise of about unit strength, whose pattern does not depend on the film's size."""
        cells = round(1 / grain)
        return _resized(rng.standard_normal((cells, cells)), self.size, Image.Resampling.BICUBIC)

    def radius_squared(self, centre: tuple[float, float], radii: tuple[float, float]) -> Layer:
        """1 on the given ellipse, less inside it."""
        across = (self.x - float(centre[0])) / float(radii[0])
        down = (self.y - float(centre[1])) / float(radii[1])
        squared: Layer = across * across + down * down
        return squared

    def fill(self, outline: Points) -> Layer:
        """1 inside the outline and 0 outside, antialiased."""
        fine = Image.new("L", (self.size * _SUPERSAMPLING,) * 2)
        corners = (self.to_pixels(outline) + 0.5) * _SUPERSAMPLING
        ImageDraw.Draw(fine).polygon(corners.ravel().tolist(), fill=255)
        return np.asarray(fine.reduce(_SUPERSAMPLING), np.float32) / 255

    def rounded(self, mask: Layer, depth: float) -> Layer:
        """A flat shape as a solid seen in projection: thin at its rim, full `depth` further in."""
        inside = np.clip(2 * self.blur(mask, depth) - 0.9, 0.0, None) / 1.1
        solid: Layer = mask * np.sqrt(inside + 0.004)
        return solid


class Deposit:
    """Thin structures, gathered as weighted points and projected in one pass."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._points: list[Points] = []
        self._masses: list[Layer] = []

    def add_points(self, points: Points, masses: Layer) -> None:
        """Each mass is an attenuation times the area over which it acts."""
        self._points.append(points.reshape(-1, 2))
        self._masses.append(np.broadcast_to(masses, points.shape[:-1]).ravel())

    def add_rods(
        self, paths: Points, radii: Layer, density: Layer | float, *, cortex: float = 0.0
    ) -> None:
        """Rods along paths of shape (..., samples, 2): solid like a vessel, or rimmed like bone."""
        strands = int(np.ceil(2.4 * radii.max() * self._canvas.size))
        across = (2 * np.arange(strands) + 1) / strands - 1
        profile = 0.7 + cortex * across**4 if cortex else np.sqrt(1 - across**2)
        step = np.gradient(paths, axis=-2)
        length = np.hypot(step[..., 0], step[..., 1]) + 1e-9
        sideways = step[..., ::-1] * [1, -1] * (radii / length)[..., None]
        points = paths[..., None, :] + sideways[..., None, :] * across[:, None]
        self.add_points(points, (density * length * 2 * radii / strands)[..., None] * profile)

    def add_rod(
        self, knots: Sequence[tuple[float, float, float, float]], *, cortex: float = 0.0
    ) -> None:
        """One smooth rod through knots of (x, y, radius, density)."""
        table = np.array(knots)
        longest = np.linalg.norm(np.diff(table[:, :2], axis=0), axis=1).max()
        samples = curve(table, steps=int(1.3 * longest * self._canvas.size) + 2)
        self.add_rods(samples[:, :2], samples[:, 2], samples[:, 3], cortex=cortex)

    def project(self) -> Layer:
        size = self._canvas.size
        pixels = self._canvas.to_pixels(np.concatenate(self._points))
        masses = np.concatenate(self._masses) * size**2
        # A margin catches whatever falls off the film, and is cut away afterwards.
        side = size + 4
        columns, rows = np.clip(pixels.T + 2, 0, side - 2)
        column, row = columns.astype(np.intp), rows.astype(np.intp)
        rightward, lower = columns - column, masses * (rows - row)
        upper, index = masses - lower, row * side + column
        total = np.zeros(side * side)
        for shift, share in ((0, upper), (side, lower)):
            total += np.bincount(index + shift, share * (1 - rightward), side * side)
            total += np.bincount(index + shift + 1, share * rightward, side * side)
        return total.reshape(side, side)[2:-2, 2:-2].astype(np.float32)
