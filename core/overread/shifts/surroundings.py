"""What a few shifts must know of an image besides its own pixels."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Surroundings:
    pass
