import numpy as np
import pytest

from overread.domain import catalogue
from overread.domain.plan import Condition
from overread.domain.real_shift_levels import scaled, tidy
from overread.real_shift.distance import Weights, chance_of_difference
from overread.real_shift.levels import in_order, ladder
from overread.real_shift.space import ASPECTS


def features(generator, patients, tones=0.0):
    drawn = {name: generator.normal(size=(patients, 3)) for name in ASPECTS}
    return drawn | {"tones": drawn["tones"] + tones}


def test_the_distance_is_that_of_a_worked_case():
    # Pairs within: 1 x 3 = 3, and (4 x 6 + 4 x 8 + 6 x 8) / 3. Across: 2 x 2 x 6.
    one, other = np.array([[1.0], [3.0]]), np.array([[4.0], [6.0], [8.0]])
    assert Weights(2, 3, 0).distances(one, other)[0] == pytest.approx(3 + 104 / 3 - 24)


def test_small_samples_of_one_population_are_no_distance_apart():
    generator, weights = np.random.default_rng(0), Weights(5, 5, 0)
    found = [weights.distances(*generator.normal(3, 1, (2, 5, 50)))[0] for _ in range(200)]
    # The plain distance between the means would be 50 x 2 / 5 = 20.
    assert abs(np.mean(found)) < 1


def test_a_shift_that_goes_half_way_explains_three_quarters():
    generator, weights = np.random.default_rng(0), Weights(200, 200, 0)
    one, other = generator.normal(size=(200, 4)), generator.normal(2, size=(200, 4))
    whole = weights.distances(one, other)
    share = weights.share(whole - weights.distances(one + 1, other), whole)
    assert 0.7 < share.low < 0.75 < share.high < 0.8
    assert share.n == 400


def test_no_difference_has_no_share():
    weights, same = Weights(5, 5, 0), np.ones((5, 3))
    none = weights.distances(same, same)
    assert weights.share(none, none).not_estimable


def test_only_the_aspect_that_differs_is_marked():
    generator = np.random.default_rng(0)
    chances = chance_of_difference(features(generator, 30), features(generator, 40, 1.0), 0)
    assert [name for name, chance in chances.items() if chance <= 0.05] == ["tones"]


def test_seven_aspects_together_keep_to_five_per_cent():
    generator = np.random.default_rng(0)
    pairs = ((features(generator, 10), features(generator, 14)) for _ in range(100))
    # Tested one by one, about 30 would be marked.
    assert sum(min(chance_of_difference(*pair, 0).values()) <= 0.05 for pair in pairs) <= 11


def test_every_shift_is_tried_at_levels_that_it_accepts():
    for info in catalogue.shifts().values():
        if info.has_levels:
            levels = ladder(info)
            assert info.identity in levels
            for level in (*levels, *(scaled(info, at, 2.25) for at in levels)):
                info.check_level(level)
    assert min(ladder(catalogue.shift("rotation"))) == -45


@pytest.mark.parametrize(
    ("name", "level", "expected"),
    [("zoom_in", 0.8349, 0.83), ("gaussian_noise", 0.01234, 0.012), ("jpeg", 72.6, 73)],
)
def test_a_measured_level_is_rounded(name, level, expected):
    assert tidy(catalogue.shift(name), level) == expected


def test_steps_go_from_the_patient_to_the_file():
    levels = {"jpeg": 50, "gaussian_noise": 0.1, "contrast": 1, "brightness": 2, "zoom_in": 0.5}
    steps = in_order(Condition(shift=name, level=at) for name, at in levels.items())
    assert [at.shift for at in steps] == ["zoom_in", "brightness", "gaussian_noise", "jpeg"]
