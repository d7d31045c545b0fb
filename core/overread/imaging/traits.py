"""Plain facts of how an image looks, from which no disease should be told."""

import numpy as np

from overread.domain.picture import Picture
from overread.domain.record import Floats


def image_traits(picture: Picture) -> Floats:
    return np.array([picture.displayed().mean()])
