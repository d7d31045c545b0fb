import numpy as np
import pytest
import torch

from overread.domain.lessons import Answers
from overread.training.blending import blend_back
from overread.training.pupil import Pupil
from support.lessons import lesson_of, outcome_of


def answers_with(error):
    miss = error**0.5
    scores = np.array([[1 - miss, miss], [miss, 1 - miss]])
    return Answers(scores, np.array([[0], [1]]), np.arange(2), np.ones(2))


@pytest.mark.parametrize(
    ("errors", "gain_on", "kept"),
    [
        ([(0.02, 0.05)], "shifted", 1.0),
        ([(0.05, 0.05), (0.04, 0.06), (0.035, 0.09)], "new", 1.0),
        ([(0.05, 0.05), (0.04, 0.20), (0.03, 0.30)], "shifted", 1.0),
        ([(0.05, 0.05), (0.04, 0.10), (0.03, 0.30)], "shifted", 0.85),
    ],
    ids=["nothing forgotten", "never with new cases", "too costly", "worth some of the gain"],
)
def test_part_of_the_change_is_undone_if_that_forgets_less(site, tmp_path, errors, gain_on, kept):
    pupil, waiting = Pupil(lesson_of(site, tmp_path)), iter(errors)
    original = pupil.weights()
    pupil.network.fc.bias.data += 1

    def sit(scorer):
        yield from ()
        return dict(zip(("old", gain_on), map(answers_with, next(waiting)), strict=True))

    assert outcome_of(blend_back(pupil, original, answers_with(0.03), sit))[0] == kept
    assert torch.allclose(pupil.weights()["fc.bias"], original["fc.bias"] + kept)
