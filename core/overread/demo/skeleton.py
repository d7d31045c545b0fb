"""The bones: ribs, spine, clavicles, scapulae and humeri."""

import numpy as np

from overread.demo.canvas import Canvas, Deposit, Layer, Points, curve, smoothstep
from overread.demo.patient import SIDES, Patient
from overread.demo.thorax import chest_wall_at

_RIB_PAIRS = 12
_FIRST_THORACIC = 4  # index of T1 among the vertebrae drawn
# Vertebrae grow taller from the neck down.
_VERTEBRA_LEVELS = -0.078 + np.cumsum(np.interp(np.arange(22), [3, 8, 17], [0.036, 0.058, 0.074]))


def draw_skeleton(canvas: Canvas, patient: Patient, rng: np.random.Generator) -> Layer:
    bone = Deposit(canvas)
    _add_ribs(bone, canvas, patient, rng)
    plates = canvas.blank()
    blade_inset = rng.uniform(0.0, 0.05)
    for side in SIDES:
        lift = patient.shoulder_lift + rng.normal(0, 0.005)
        _add_clavicle(bone, side, lift, patient.rotation)
        plates += _shoulder(bone, canvas, side, lift, blade_inset + rng.normal(0, 0.008))
    total = bone.project() + plates + _spine(canvas, patient, rng)
    trabeculae = 1 + 0.08 * canvas.texture(rng, 0.007) + 0.09 * canvas.texture(rng, 0.04)
    return patient.bone_density * canvas.blur(total * trabeculae, 0.0019)


def _spine_offset(patient: Patient, y: Points) -> Points:
    return patient.spinal_curve * np.sin(6.5 * (y - 0.2))


def _add_ribs(bone: Deposit, canvas: Canvas, patient: Patient, rng: np.random.Generator) -> None:
    """Each rib is a hollow blade on a sloping hoop, so it is densest where it turns edge-on."""
    slope = rng.uniform(0.88, 1.1) - 1.5 * patient.inspiration
    breadth = rng.uniform(0.92, 1.1)
    around = np.linspace(0, 2 * np.pi, max(8, canvas.size // 24), endpoint=False) + 0.1
    for rib in range(_RIB_PAIRS):
        drop = slope * np.interp(rib, [0, 2, 5, 11], [0.066, 0.112, 0.138, 0.16])
        sweep = float(np.interp(rib, [0, 1, 6, 9, 10, 11], [2.75, 2.55, 2.3, 1.95, 1.2, 0.6]))
        turn = np.linspace(0.1, sweep, round(0.27 * sweep * canvas.size))
        mid_height = breadth * np.interp(rib, [0, 2, 6, 11], [0.009, 0.0095, 0.0125, 0.011])
        half_height = mid_height * np.interp(turn, [0.1, 0.6, 1.5, 2.5], [0.75, 1.0, 1.2, 1.35])
        # The front ends turn to cartilage and fade.
        density = np.interp(turn, [0.1, 0.5, 1.4, 1.9, 2.5], [0.55, 1.0, 0.85, 0.58, 0.5])
        density *= smoothstep(turn, sweep, sweep - 0.14)
        density *= np.interp(rib, [0, 3, 7, 11], [0.75, 0.95, 1.0, 0.65])
        arch = 0.02 * np.sin(np.minimum(turn / 0.95, 1) * np.pi / 2) ** 2
        arch *= np.interp(rib, [0, 2, 6, 11], [0.6, 1.1, 0.8, -1.5])
        for side in SIDES:
            level = _VERTEBRA_LEVELS[_FIRST_THORACIC + rib] + rng.normal(0, 0.0018)
            y = level - arch + drop * rng.normal(1, 0.025) * (1 - np.cos(turn))
            reach = _widest_hoop(y, turn)
            x = side * reach * np.sin(turn) + patient.rotation * (1 - np.cos(turn)) / 2
            x += _spine_offset(patient, y) * np.cos(turn / 2) ** 4
            outward = side * 0.0075 * np.sin(turn)
            shell_x = x[:, None] + outward[:, None] * np.sin(around)
            shell_y = y[:, None] + half_height[:, None] * (np.cos(around) + 0.2 * np.sin(around))
            mass = rng.normal(1.75, 0.14) * density * half_height * reach * (turn[1] - turn[0])
            # More bone in the two faces than in the edges, or the rib would look like a tube.
            faces = (0.45 + 0.9 * np.abs(np.sin(around))) * 1.35 / len(around)
            bone.add_points(np.stack([shell_x, shell_y], axis=-1), mass[:, None] * faces)


def _widest_hoop(y: Points, turn: Points) -> float:
    """The radius at which a rib just touches the chest wall."""
    lateral = turn > min(1.05, turn[-1] - 0.01)
    room = (chest_wall_at(y[lateral]) + 0.008) / np.sin(turn[lateral])
    return float(min(room.min(), 0.348))


def _spine(canvas: Canvas, patient: Patient, rng: np.random.Generator) -> Layer:
    index = np.interp(canvas.y, _VERTEBRA_LEVELS, np.arange(len(_VERTEBRA_LEVELS)))
    along = (index - np.round(index + 0.25) + 0.25).astype(np.float32)  # -0.5 to 0.5 in each
    from_middle = np.abs(along)
    half_width = 0.036 + 0.016 * smoothstep(canvas.y, 0.3, 1.0)
    across = np.abs(canvas.x - _spine_offset(patient, canvas.y)) / half_width
    waisted = across / (0.9 + 0.7 * along * along)
    column = smoothstep(waisted, 1.08, 0.92)
    body = smoothstep(from_middle, 0.47, 0.39)
    end_plates = smoothstep(from_middle, 0.26, 0.38) * body
    pedicle = ((across - 0.66) / 0.2) ** 2 + ((along + 0.14) / 0.17) ** 2
    pedicles = smoothstep(np.abs(pedicle - 0.9), 0.9, 0.0)
    spinous = smoothstep((across / 0.19) ** 2 + ((along - 0.2) / 0.3) ** 2, 1.3, 0.5)
    detail = 0.8 * body + 0.6 * end_plates + 0.7 * pedicles + 1.1 * spinous
    # The discs line up with the beam only in the neck and low in the chest.
    clarity = 0.55 + 0.45 * smoothstep(np.abs(canvas.y - 0.4), 0.05, 0.35)
    clarity *= 1 + 0.2 * canvas.texture(rng, 0.04)
    lateral_masses = smoothstep(across + 0.5 * from_middle, 1.85, 1.5)
    lateral_masses *= smoothstep(canvas.y, 0.15, 0.05)
    return canvas.blur(column * (1.0 + detail * clarity) + 1.2 * lateral_masses, 0.002)


def _add_clavicle(bone: Deposit, side: int, lift: float, rotation: float) -> None:
    bone.add_rod(
        [
            (side * 0.032 + rotation, 0.252, 0.013, 0.0),
            (side * 0.048 + rotation, 0.243, 0.0185, 1.7),
            (side * 0.1 + rotation, 0.219 - 0.2 * lift, 0.0135, 2.4),
            (side * 0.18, 0.198 - 0.5 * lift, 0.012, 2.5),
            (side * 0.26, 0.167 - 0.8 * lift, 0.012, 2.2),
            (side * 0.335, 0.153 - lift, 0.0125, 1.6),
            (side * 0.362, 0.152 - lift, 0.011, 0.8),
        ],
        cortex=0.6,
    )


def _shoulder(bone: Deposit, canvas: Canvas, side: int, lift: float, inset: float) -> Layer:
    """Adds the girdle's ridges to `bone`, and returns the scapular blade and the humeral head."""
    scapular_spine = [(0.24, 0.225, 0.004, 0.0), (0.32, 0.195, 0.008, 1.3)]
    acromion = [(0.385, 0.163, 0.012, 1.9), (0.425, 0.172, 0.008, 0.6)]
    coracoid = [(0.315, 0.2, 0.008, 0.0), (0.335, 0.208, 0.011, 1.5), (0.35, 0.232, 0.008, 0.6)]
    glenoid = [(0.372, 0.2, 0.004, 0.4), (0.36, 0.24, 0.008, 1.9), (0.372, 0.285, 0.005, 0.8)]
    border = [(0.364, 0.27, 0.012, 0.6), (0.342, 0.33, 0.01, 1.6), (0.315, 0.47, 0.008, 0.5)]
    humerus = [(0.417, 0.235, 0.042, 0.0), (0.447, 0.3, 0.031, 1.7), (0.485, 0.39, 0.024, 2.6)]
    humerus.append((0.57, 0.57, 0.022, 2.8))
    for ridge in (scapular_spine + acromion, coracoid, glenoid, border, humerus):
        knots = [(side * x, y - lift, radius, density) for x, y, radius, density in ridge]
        bone.add_rod(knots, cortex=0.6)

    medial = [(0.28 - inset / 2, 0.46), (0.255 - inset, 0.34), (0.235 - inset, 0.22), (0.25, 0.18)]
    lateral = [(0.31, 0.2), (0.362, 0.21), (0.365, 0.28), (0.343, 0.35), (0.318, 0.48)]
    blade = canvas.fill(curve(medial + lateral, closed=True) * [side, 1] - [0, lift])
    head = canvas.radius_squared((side * 0.418, 0.24 - lift), (0.05, 0.052))
    open_below = smoothstep(canvas.y + lift + 0.5 * side * canvas.x, 0.52, 0.45)
    return 0.6 * blade + 2.1 * np.sqrt(smoothstep(head, 1.0, 0.55)) * open_below
