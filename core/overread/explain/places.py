"""From a map to boxes, and to the words for where they are."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from overread.domain.boxes import Box, Framing
from overread.domain.grounding import Place
from overread.domain.segmenters import ZONES, zone_name
from overread.domain.wording import join
from overread.explain.anatomy import Anatomy
from overread.explain.measures import share_outside

_OF_THE_PEAK = 0.6
_MOST_PLACES = 3
_LEAST_OF_THE_STRONGEST = 0.25
_LEAST_IN_A_PART = 0.15
_MOSTLY = 0.6


def places_of(amounts: Tensor, anatomy: Anatomy | None, framing: Framing) -> tuple[Place, ...]:
    weights = amounts[0, 0].cpu().numpy()
    if weights.max() <= 0:
        return ()
    spots, _ = ndimage.label(weights >= _OF_THE_PEAK * weights.max())
    sums = np.bincount(spots.ravel(), weights.ravel())[1:]
    windows, places = ndimage.find_objects(spots), []
    for at in np.argsort(-sums)[:_MOST_PLACES]:
        if sums[at] >= _LEAST_OF_THE_STRONGEST * sums.max():
            own = torch.from_numpy(weights * (spots == at + 1))[None, None]
            box = framing.to_image(box_around(*windows[at]))
            share = float(sums[at] / weights.sum())
            places.append(Place(where=where_is(own, anatomy), box=box, share=share))
    return tuple(places)


def box_around(rows: slice, columns: slice) -> Box:
    width, height = columns.stop - columns.start, rows.stop - rows.start
    return Box(x=columns.start, y=rows.start, width=width, height=height)


def where_is(spot: Tensor, anatomy: Anatomy | None) -> str:
    if anatomy is None:
        return _in_the_frame(spot)
    if share_outside(spot, anatomy.mask) > _MOSTLY:
        return f"{_in_the_frame(spot)}, outside {anatomy.name}"
    shares = {name: float((spot * mask).sum()) for name, mask in anatomy.parts.items()}
    least = min(_LEAST_IN_A_PART * sum(shares.values()), max(shares.values()))
    names = [name for name in sorted(shares, key=lambda at: -shares[at]) if shares[name] >= least]
    for region in anatomy.regions:
        if set(zones := [zone_name(region, zone) for zone in ZONES]) <= set(names):
            names = [region, *(name for name in names if name not in zones)]
    return join(names)


def _in_the_frame(spot: Tensor) -> str:
    """Of the image and not of the patient, whose sides only a segmenter can name."""
    centre = ndimage.center_of_mass(spot[0, 0].numpy())
    row, column = (int(3 * at / side) for at, side in zip(centre, spot.shape[2:], strict=True))
    words = " ".join(filter(None, (("top", "", "bottom")[row], ("left", "", "right")[column])))
    return f"{words or 'centre'} of the image"
