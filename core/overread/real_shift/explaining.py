"""From two samples of images to what sets them apart."""

from collections.abc import Generator, Sequence

import numpy as np

from overread.domain.catalogue import ShiftInfo
from overread.domain.real_shift import (
    FALSE_DIFFERENCE,
    FEWEST_PATIENTS,
    Difference,
    Explanation,
    Outcome,
    Side,
)
from overread.inference.slices import Prepared
from overread.jobs.job import Progress
from overread.real_shift.checking import Check
from overread.real_shift.distance import chance_of_difference
from overread.real_shift.features import Features
from overread.real_shift.sample import Sample
from overread.real_shift.search import Search
from overread.real_shift.space import Space, joined
from overread_models.card import InputSpec

_NO_SIGN_OF_DIFFERENCE = 0.25
_CLEARLY_MORE = 0.04
_EXAMPLES = 4
_STAGES: dict[Side, str] = {
    "data": "Trying each shift on the data",
    "target": "Trying each shift on the target",
}


def explain(
    data: Sequence[Prepared],
    target: Sequence[Prepared],
    shifts: Sequence[ShiftInfo],
    spec: InputSpec,
    modality: str,
    seed: int,
) -> Generator[Progress, None, Difference]:
    """Each image is of another patient, and they come in a random order."""
    if min(len(data), len(target)) < FEWEST_PATIENTS:
        return Difference(outcome="too_few")
    yield Progress("Testing for a difference")
    sides: dict[Side, Sequence[Prepared]] = {"data": data, "target": target}
    choosing = {side: Sample(images[::2], spec, modality, seed) for side, images in sides.items()}
    checking = {side: Sample(images[1::2], spec, modality, seed) for side, images in sides.items()}
    whole = [joined(choosing[side].features(), checking[side].features()) for side in sides]
    chances = chance_of_difference(whole[0], whole[1], seed)
    if (p_value := min(chances.values())) > FALSE_DIFFERENCE:
        return Difference(outcome="no_difference", p_value=p_value)

    space = _space(choosing["data"].features(), choosing["target"].features(), seed)
    found: dict[Side, tuple[Explanation, Check]] = {}
    for side, other in zip(sides, reversed(sides), strict=True):
        suited = [info for info in shifts if choosing[side].colour or not info.needs_colour]
        search = Search(choosing[side], choosing[other], space, seed)
        choices = yield from search.choose(suited, _STAGES[side])
        yield Progress("Checking on other patients")
        check = Check(checking[side], checking[other], space, seed)
        found[side] = check.explanation(choices, side), check
        if _to_beat(found[side][0]) >= 1:
            break
    forward, backward = found["data"][0], found["target"][0] if "target" in found else None
    turned = backward is not None and _share(backward) > _to_beat(forward)
    best, check = found["target" if turned else "data"]
    return Difference(
        **dict(best),
        outcome=_outcome(best),
        p_value=p_value,
        other_direction=forward if turned else backward,
        aspects=check.aspects(chances, best.steps),
        data_examples=_typical(checking["data"], space),
        target_examples=_typical(checking["target"], space),
    )


def _space(one: Features, other: Features, seed: int) -> Space:
    chances = chance_of_difference(one, other, seed)
    alike = [name for name, chance in chances.items() if chance > _NO_SIGN_OF_DIFFERENCE]
    return Space(one, other, alike)


def _share(explanation: Explanation) -> float:
    return (explanation.explained and explanation.explained.value) or 0.0


def _to_beat(explanation: Explanation) -> float:
    """Many shifts can be undone by another, so the way round that was asked for wins a near tie."""
    most = (explanation.explained and explanation.explained.high) or 0.0
    return max(most, _share(explanation) + _CLEARLY_MORE)


def _outcome(explanation: Explanation) -> Outcome:
    if not explanation.explained:
        return "unexplained"
    return "explained" if (explanation.explained.low or 0) > 0.5 else "partly_explained"


def _typical(sample: Sample, space: Space) -> tuple[str, ...]:
    """Typical of their own side: none is picked for resembling the other."""
    points = space(sample.features())
    nearest = np.argsort(np.linalg.norm(points - points.mean(axis=0), axis=1))[:_EXAMPLES]
    return tuple(sample.images[at].name.partition("/")[0] for at in nearest)
