"""Going part of the way back to the original weights (Wortsman and others, 2022)."""

from collections.abc import Callable, Generator

from overread.domain.lessons import Answers
from overread.domain.training import Population
from overread.inference.scorer import Scorer
from overread.jobs.job import Progress
from overread.training.pupil import Pupil, Weights

_SHARES = (1.0, 0.85, 0.7)
_WEIGHT_OF_FORGETTING = 10
"""It is real, while the shifts that the gain is under may never be met."""
_Answered = dict[Population, Answers]


def blend_back(
    pupil: Pupil,
    original: Weights,
    before: Answers,
    sit: Callable[[Scorer], Generator[Progress, None, _Answered]],
) -> Generator[Progress, None, tuple[float, _Answered]]:
    """The share of the change that is left in the pupil, and its answers. `before` holds the
    original's answers on the old cases."""
    tuned, tried = pupil.weights(), []
    for share in _SHARES:
        pupil.network.load_state_dict(_blend(original, tuned, share))
        answers = yield from sit(pupil.scorer())
        errors = {name: each.balanced_error(pupil.card) for name, each in answers.items()}
        forgotten = max(0.0, errors["old"] - before.balanced_error(pupil.card))
        cost = sum(errors.values()) + (_WEIGHT_OF_FORGETTING - 1) * forgotten
        tried.append((cost, share, answers))
        # New cases are too few to show what going back would cost them.
        if not forgotten or "new" in answers:
            break
    _, share, answers = min(tried, key=lambda each: each[0])
    pupil.network.load_state_dict(_blend(original, tuned, share))
    return share, answers


def _blend(original: Weights, tuned: Weights, share: float) -> Weights:
    return {
        name: original[name].lerp(each, share) if each.is_floating_point() else each
        for name, each in tuned.items()
    }
