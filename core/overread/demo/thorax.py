"""The soft tissues: body wall, lungs, diaphragm, heart, mediastinum, airway and stomach.

Attenuation is in centimetres of water throughout.
"""

from dataclasses import dataclass

import numpy as np

from overread.demo.canvas import Canvas, Deposit, Layer, Points, curve, smoothstep
from overread.demo.patient import LEFT, RIGHT, SIDES, Patient

# The inner face of one side of the rib cage, from the apex down.
_CHEST_WALL = curve(
    [
        (0.085, 0.118),
        (0.140, 0.130),
        (0.200, 0.178),
        (0.255, 0.265),
        (0.295, 0.390),
        (0.320, 0.540),
        (0.338, 0.700),
        (0.344, 0.850),
        (0.335, 1.150),
    ]
)


@dataclass(frozen=True)
class Thorax:
    attenuation: Layer
    aeration: Layer  # depth of lung along each ray, 0 to 1, including lung behind heart and domes
    lung_fields: Layer  # 1 where lung is seen clear of heart, mediastinum and diaphragm


def chest_wall_at(y: Points) -> Points:
    """The distance from the midline to the inside of the ribs."""
    return np.asarray(np.interp(y, _CHEST_WALL[:, 1], _CHEST_WALL[:, 0]))


def draw_thorax(canvas: Canvas, patient: Patient, rng: np.random.Generator) -> Thorax:
    cavity = _pleural_cavities(canvas)
    right_dome = 0.685 + patient.inspiration
    left_dome = right_dome + rng.uniform(0.012, 0.04)
    below_diaphragm = _depth_below_diaphragm(canvas, right_dome, left_dome, rng)
    above_diaphragm = smoothstep(below_diaphragm, 0.005, -0.005)
    # The posterior recess reaches below the dome, so a little lung shows through it.
    lung_bases = 0.5 * above_diaphragm + 0.5 * smoothstep(below_diaphragm, 0.09, -0.06)
    mediastinum = canvas.blur(canvas.fill(_mediastinum_outline(patient, rng)), 0.0035)
    heart = canvas.blur(canvas.fill(_heart_outline(patient, rng)), 0.004)
    aorta = canvas.blur(canvas.fill(_aorta_outline(patient)), 0.0025)

    aeration = canvas.rounded(cavity, 0.04) * lung_bases
    aeration *= 0.62 + 0.38 * smoothstep(canvas.y, 0.1, 0.42)
    aeration *= 1 - 0.14 * smoothstep(np.abs(canvas.x), 0.18, 0.34)
    aeration *= 1 - 0.16 * mediastinum - 0.54 * canvas.blur(mediastinum, 0.017)
    aeration *= 1 - 0.2 * heart - 0.52 * canvas.blur(heart, 0.024) * (0.3 + 0.7 * heart)
    aeration *= 1 - 0.2 * aorta - 0.22 * canvas.blur(aorta, 0.011)

    attenuation = _body_wall(canvas, patient, rng) - 12.4 * aeration + 0.25 * aorta
    attenuation -= _airway(canvas, patient) + _abdominal_gas(canvas, left_dome, rng)
    if patient.female:
        attenuation += _breasts(canvas, patient, rng)
    clear = (1 - mediastinum) * (1 - heart) * (1 - aorta)
    return Thorax(attenuation, aeration, cavity * above_diaphragm * clear)


def _body_wall(canvas: Canvas, patient: Patient, rng: np.random.Generator) -> Layer:
    fat, lift = 0.055 * patient.fat, patient.shoulder_lift
    neck = 0.105 + 0.4 * fat
    shoulder = [(neck, -0.2), (neck, -0.04), (neck + 0.018, 0.04), (0.23, 0.09 - lift / 2)]
    flank = [(0.385 + fat, 0.48), (0.385 + fat, 0.66), (0.382 + fat, 0.86), (0.38 + fat, 1.25)]
    trunk = curve([*shoulder, (0.34, 0.16), (0.39 + fat, 0.3), *flank])
    arms = curve(
        [
            *shoulder,
            (0.38, 0.118 - lift),
            (0.485, 0.165 - lift),
            (0.58, 0.3),
            (0.66, 0.56),
            (0.53, 0.6),
            (0.45 + fat / 2, 0.46),
            (0.405 + fat, 0.44),
            *flank[1:],
        ]
    )
    trunk_mask, skin_mask = (
        canvas.fill(np.vstack([half, half[::-1] * [-1, 1]])) for half in (trunk, arms)
    )
    core = canvas.rounded(trunk_mask, 0.05) * (0.35 + 0.65 * smoothstep(canvas.y, 0.0, 0.32))
    core *= 1 - 0.52 * smoothstep(np.abs(canvas.x) - 0.09 * canvas.y, 0.15, 0.36)
    thickness = (8.6 + 2.0 * patient.fat) * canvas.rounded(skin_mask, 0.028)
    thickness += 10.4 * canvas.blur(core, 0.012) * skin_mask
    thickness += skin_mask * (1.6 * smoothstep(canvas.y, 0.7, 1.0))
    # The pectoral muscles veil the outer upper zones.
    pectoral_edge = canvas.y + 0.75 * np.abs(canvas.x) - rng.uniform(0.66, 0.74)
    veil = smoothstep(pectoral_edge, 0.03, -0.04) * smoothstep(np.abs(canvas.x), 0.1, 0.36)
    thickness += rng.uniform(0.5, 1.4) * veil * skin_mask
    return canvas.blur(thickness * (1 + 0.011 * canvas.texture(rng, 0.06)), 0.002)


def _pleural_cavities(canvas: Canvas) -> Layer:
    inner_edge = [(0.012, 1.15), (0.012, 0.4), (0.022, 0.22), (0.045, 0.145), (0.085, 0.118)]
    left = np.vstack([_CHEST_WALL, curve(inner_edge)])
    return canvas.blur(canvas.fill(np.vstack([left, left * [-1, 1]])), 0.003)


def _depth_below_diaphragm(
    canvas: Canvas, right_dome: float, left_dome: float, rng: np.random.Generator
) -> Layer:
    right_drop, left_drop = rng.uniform(0.075, 0.11) + rng.uniform(-0.01, 0.01, 2)
    x, y = curve(
        [
            (-0.365, right_dome + 1.9 * right_drop),
            (-0.333, right_dome + 0.9 * right_drop),
            (-0.280, right_dome + 0.32 * right_drop),
            (-0.185, right_dome),
            (-0.090, right_dome + 0.01),
            (0.000, left_dome + 0.02),
            (0.100, left_dome + 0.01),
            (0.195, left_dome),
            (0.283, left_dome + 0.3 * left_drop),
            (0.334, left_dome + 0.85 * left_drop),
            (0.365, left_dome + 1.9 * left_drop),
        ]
    ).T
    depth: Layer = canvas.y - np.interp(canvas.x, x, y).astype(np.float32)
    return depth


def _mediastinum_outline(patient: Patient, rng: np.random.Generator) -> Points:
    """Great vessels above, the pulmonary trunk on the left, the paraspinal tissues below."""
    right = [(-0.05, 0.95), (-0.05, 0.6), (-0.064, 0.46), (-0.06, 0.36), (-0.053, 0.27)]
    top = [(-0.052, 0.19), (-0.058, 0.1), (0.058, 0.1), (0.05, 0.19), (0.05, 0.26)]
    left = [(0.056, 0.35), (0.084, 0.41), (0.095, 0.48), (0.055, 0.6), (0.045, 0.95)]
    landmarks = np.array(right + top + left)
    landmarks[:, 0] *= 0.95 + 0.25 * patient.fat + rng.normal(0, 0.035, len(landmarks))
    return curve(landmarks + np.array([patient.rotation / 2, 0]), closed=True)


def _heart_outline(patient: Patient, rng: np.random.Generator) -> Points:
    right_atrium = [(-0.07, 0.73), (-0.103, 0.66), (-0.108, 0.58), (-0.085, 0.5), (-0.05, 0.44)]
    left_border = [(0.0, 0.39), (0.06, 0.415), (0.102, 0.48), (0.15, 0.55), (0.197, 0.63)]
    apex = [(0.208, 0.695), (0.17, 0.75), (0.05, 0.775)]
    landmarks = np.array(right_atrium + left_border + apex)
    landmarks += rng.normal(0, 0.003, landmarks.shape)
    # The heart rests on the diaphragm: a deep breath makes it longer and narrower.
    landmarks[:, 0] *= patient.heart_size - 1.2 * patient.inspiration
    landmarks[:, 0] += patient.rotation
    landmarks[:, 1] += patient.inspiration * (landmarks[:, 1] - 0.39) / 0.32
    return curve(landmarks, closed=True)


def _aorta_outline(patient: Patient) -> Points:
    """The knuckle and the descending aorta."""
    out = 0.018 * patient.aortic_unfolding
    knuckle = [(0.0, 0.3), (0.03, 0.277), (0.064 + out, 0.288), (0.08 + out, 0.322)]
    descending = [(0.072 + out, 0.362), (0.064 + out, 0.42), (0.056 + out, 0.56), (0.04, 0.74)]
    return curve([*knuckle, *descending, (0.01, 0.8), (0.0, 0.55), (0.0, 0.38)], closed=True)


def _airway(canvas: Canvas, patient: Patient) -> Layer:
    air, shift = Deposit(canvas), patient.rotation
    air.add_rod(
        [
            (shift, -0.06, 0.014, 2.2),
            (shift, 0.01, 0.011, 2.4),
            (shift, 0.07, 0.019, 3.2),
            (shift - 0.002, 0.2, 0.019, 3.6),
            (-0.01, 0.31, 0.018, 3.2),
            (-0.01, 0.355, 0.019, 1.8),
            (-0.01, 0.375, 0.019, 0.0),
        ]
    )
    for side, end in ((RIGHT, (-0.08, 0.455)), (LEFT, (0.095, 0.44))):
        middle = (-0.008 + 0.034 * side, 0.39, 0.013, 2.0)
        air.add_rod([(-0.01 + 0.004 * side, 0.34, 0.013, 0.0), middle, (*end, 0.009, 0.4)])
    return canvas.blur(air.project(), 0.002)


def _abdominal_gas(canvas: Canvas, left_dome: float, rng: np.random.Generator) -> Layer:
    width, height = rng.uniform(0.05, 0.085), rng.uniform(0.028, 0.048)
    centre = (rng.uniform(0.15, 0.19), left_dome + 0.022 + height)
    lumps = canvas.texture(rng, 0.035)
    bubble = smoothstep(canvas.radius_squared(centre, (width, height)) + 0.1 * lumps, 1.2, 0.1)
    fluid_level = centre[1] + height * rng.uniform(0.2, 1.4)
    bubble *= smoothstep(canvas.y, fluid_level + 0.008, fluid_level - 0.008)
    flexure = canvas.radius_squared((rng.uniform(0.17, 0.27), left_dome + 0.2), (0.075, 0.085))
    colon = smoothstep(flexure, 1.3, 0.0) * smoothstep(lumps, -0.7, 1.1)
    return rng.uniform(2.6, 4.4) * bubble + rng.uniform(0.8, 3.0) * colon


def _breasts(canvas: Canvas, patient: Patient, rng: np.random.Generator) -> Layer:
    fold = rng.uniform(0.66, 0.75) + 0.06 * patient.fat
    shadow = canvas.blank()
    for side in SIDES:
        centre = (side * 0.24 + patient.rotation, fold - 0.16 + rng.normal(0, 0.006))
        distance = canvas.radius_squared(centre, (0.16 + 0.03 * patient.fat, 0.16))
        shadow += np.sqrt(smoothstep(distance, 1.0, 0.6))
    # A breast has a sharp lower border and no upper one.
    return (1.5 + 1.6 * patient.fat) * shadow * smoothstep(canvas.y, fold - 0.28, fold - 0.04)
