import numpy as np
import pytest
import torch

from overread.domain import catalogue
from overread.domain.real_shift_wording import headline
from overread.inference.slices import Prepared
from overread.real_shift.explaining import explain
from overread.shifts.surroundings import Surroundings
from overread_models.card import InputSpec
from support.two_sites import SIDE, ring

TRIED = ("brightness", "gaussian_noise", "zoom_in", "rotation", "inverted_polarity", "saturation")


def site(seed, change=lambda image: image, patients=40, **changes):
    generator = np.random.default_rng(seed)
    images = (torch.tensor(change(ring(generator, **changes))) for _ in range(patients))
    return [
        Prepared(f"{seed}-{at}", image.reshape(1, -1, SIDE, SIDE), Surroundings())
        for at, image in enumerate(images)
    ]


def explained(data, target):
    shifts = [catalogue.shift(name) for name in TRIED]
    steps = explain(data, target, shifts, InputSpec(size=SIDE), "other", 0)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def levels(found):
    return {at.name: at.level for at in found.shifts}


def test_two_shifts_are_found_with_their_levels():
    found = explained(site(1), site(2, lambda image: image * 0.7, kept=0.8))
    assert levels(found) == pytest.approx({"zoom_in": 0.8, "brightness": 0.7}, rel=0.1)
    assert [step.shift for step in found.recipe] == ["zoom_in", "brightness"]
    assert found.outcome == "explained"
    assert all(at.low <= at.level <= at.high for at in found.shifts)


def test_a_shift_is_found_behind_an_inversion():
    found = explained(site(1), site(2, lambda image: 1 - image, kept=0.8))
    assert list(levels(found))[:2] == ["inverted_polarity", "zoom_in"]


def test_a_cleaner_target_is_explained_the_other_way_round():
    found = explained(site(1, noise=0.05), site(2))
    assert found.applied_to == "target"
    assert levels(found) == pytest.approx({"gaussian_noise": 0.05}, abs=0.01)
    assert "gaussian_noise" not in [step.shift for step in found.recipe]
    assert headline(found) == "Image noise in the data explains most of the difference"


def test_other_anatomy_is_not_passed_off_as_a_shift():
    def with_a_mass(image):
        image[12:20, 12:20] += 0.4
        return image

    found = explained(site(1), site(2, with_a_mass))
    assert found.outcome in ("unexplained", "partly_explained")
    assert found.p_value < 0.01


def test_colour_is_told_from_grey_in_a_mixed_sample():
    def tinted(image):
        return np.stack([image, image * 0.8, image * 0.6])

    mixed = [*site(1, tinted, 15), *site(3, patients=5)]
    found = explained(mixed, site(2, patients=20))
    assert {at.name: at.p_adjusted for at in found.aspects}["colour"] < 0.01


@pytest.mark.parametrize(
    ("data", "target", "outcome"),
    [
        (site(1), site(2), "no_difference"),
        (site(1, np.zeros_like), site(2, np.zeros_like), "no_difference"),
        (site(1), site(2, patients=9, kept=0.5), "too_few"),
    ],
)
def test_nothing_is_named_without_evidence(data, target, outcome):
    found = explained(data, target)
    assert (found.outcome, found.shifts, found.recipe) == (outcome, (), ())
