"""What differs between phantom patients, and between one patient's visits.

Lengths are fractions of an average adult's film (about 40 cm): x runs from the midline towards the
patient's left, which is the image's right, and y runs down from the top edge.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

RIGHT, LEFT = -1, 1
SIDES = (RIGHT, LEFT)


class Stream(IntEnum):
    """Each part draws its own random numbers, so adding a finding changes nothing else."""

    BUILD = 1
    POSITIONING = 2
    SOFT_TISSUE = 3
    SKELETON = 4
    VESSELS = 5
    LESION = 6
    EXPOSURE = 7


def random_stream(seed: int, stream: Stream, visit: int = 0, take: int = 0) -> np.random.Generator:
    return np.random.default_rng([stream, visit, take, seed])


@dataclass(frozen=True)
class Patient:
    """One person as they stood for one radiograph."""

    female: bool
    width: float
    height: float
    fat: float  # 0 is thin, 1 is obese
    heart_size: float
    aortic_unfolding: float
    bone_density: float
    spinal_curve: float
    inspiration: float  # how far the diaphragm lies below its average level
    rotation: float  # sideways shift of the front of the chest against the spine
    tilt: float  # radians, in the plane of the film
    shoulder_lift: float
    offset: tuple[float, float]


def draw_patient(seed: int, visit: int = 0) -> Patient:
    """The build depends on the seed alone; breath and posture also depend on the visit."""
    build = random_stream(seed, Stream.BUILD)
    positioning = random_stream(seed, Stream.POSITIONING, visit)
    female = bool(build.random() < 0.5)
    fat = float(build.beta(1.6, 2.2))
    return Patient(
        female=female,
        width=build.uniform(0.98, 1.10) + (0.0 if female else 0.07),
        height=build.uniform(0.96, 1.06) + (0.0 if female else 0.03),
        fat=fat,
        heart_size=build.uniform(0.86, 1.1) + 0.16 * fat,
        aortic_unfolding=build.uniform(0.0, 1.0),
        bone_density=build.uniform(0.8, 1.2),
        spinal_curve=build.normal(0.0, 0.005),
        inspiration=positioning.uniform(-0.035, 0.05) - 0.05 * (fat - 0.4),
        rotation=positioning.uniform(-0.012, 0.012),
        tilt=positioning.uniform(-0.035, 0.035),
        shoulder_lift=positioning.uniform(-0.015, 0.03),
        offset=(positioning.uniform(-0.02, 0.02), positioning.uniform(-0.025, 0.015)),
    )
