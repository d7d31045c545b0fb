from dataclasses import replace

import numpy as np
import pytest
import torch

from overread.domain.plan import Condition
from overread.domain.policy import Policy, PolicyShift
from overread.imaging.read import Reader
from overread.training.adaptation import adapt_batch_norms
from overread.training.augmentation import augmenting, draw_shifts
from overread.training.batches import Batches, class_balancing
from overread.training.examples import Images
from overread.training.imitating import ColourCurves, Imitation
from overread.training.pupil import Pupil
from support.lessons import examples_of, lesson_of


@pytest.fixture
def batches_of():
    with Reader() as reader:

        def make(lesson, imitation=None):
            images = Images(reader, lesson.card)
            return Batches(lesson, images, torch.device("cpu"), imitation), images

        yield make


def test_balancing_gives_each_class_the_same_share():
    assert class_balancing(np.array([[1], [0], [0], [0]])) == pytest.approx([3 / 6, *[1 / 6] * 3])
    three = np.eye(3, dtype=int)[[0, 1, 1, 2, 2, 2]]
    assert class_balancing(three) @ three == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize(("resample", "share"), [(True, 0.5), (False, 0.1)])
def test_a_rare_class_is_drawn_as_often_as_asked(site, tmp_path, batches_of, resample, share):
    by_class = [[file for file, own in site.truth.items() if own == truth] for truth in (0, 1)]
    lesson = lesson_of(site, tmp_path, resample=resample)
    rare = examples_of(site, by_class[0][:36] + by_class[1][:4])
    batches, _ = batches_of(replace(lesson, fit={"old": rare}))
    drawn = torch.cat([batches.at(step).truth for step in range(10)])
    assert float(drawn.float().mean()) == pytest.approx(share, abs=0.07)
    assert batches.prevalence == pytest.approx([share])


def test_half_of_the_replayed_cases_imitate_and_no_new_one_does(site, tmp_path, batches_of):
    lesson = lesson_of(site, tmp_path, wrong_new=True, replay=0.5)
    plain = batches_of(lesson)[0].at(0).inputs
    darker = (
        batches_of(lesson, Imitation(shifts=(Condition(shift="brightness", level=0.5),)))[0]
        .at(0)
        .inputs
    )
    assert (plain != darker).flatten(1).any(1).tolist() == [True] * 2 + [False] * 6


def test_a_curve_for_each_colour_is_found_from_other_images():
    old, other, unseen = torch.rand(3, 20, 3, 32, 32, generator=torch.Generator().manual_seed(0))
    exponents = torch.tensor([0.7, 1.0, 1.6]).view(3, 1, 1)
    curves = ColourCurves.between(old.split(1), (other**exponents).split(1))
    assert (curves(unseen) - unseen**exponents).abs().mean() < 0.015
    assert ColourCurves.between(old[:, :1].split(1), other.split(1)) is None


def test_an_unreadable_image_is_counted_and_its_label_never_used(site, tmp_path, batches_of):
    lesson = lesson_of(site, tmp_path, resample=False)
    old = lesson.fit["old"]
    gone = [
        at.model_copy(update={"folder": tmp_path}) if own else at
        for at, own in zip(old.sources, old.truth[:, 0], strict=True)
    ]
    batches, images = batches_of(replace(lesson, fit={"old": replace(old, sources=tuple(gone))}))
    assert not torch.cat([batches.at(step).truth for step in range(5)]).any()
    assert len(images.unreadable) == 20


def test_shifts_are_drawn_as_often_and_as_far_as_the_policy_says():
    entry = PolicyShift(shift="jpeg", probability=0.4, low=20, high=60)
    chance = np.random.default_rng(0)
    drawn = [draw_shifts(Policy(shifts=(entry,), untouched=0.5), chance) for _ in range(4000)]
    levels = [each[0].level for each in drawn if each]
    assert len(levels) / 4000 == pytest.approx(0.2, abs=0.02)
    assert set(levels) == set(range(20, 61))


def test_tighter_framing_is_trained_as_crops_of_any_shape_within_the_image():
    """The two channels of each pixel say where in the image it was."""
    ramp = (torch.arange(200) + 0.5) / 200
    places = torch.stack(torch.meshgrid(ramp, ramp, indexing="ij"))[None]
    crop = augmenting(
        Policy(shifts=(PolicyShift(shift="zoom_in", probability=1, low=0.6, high=1),))
    )
    chance = np.random.default_rng(0)
    crops = torch.cat([crop(places, chance) for _ in range(200)]).flatten(2)
    kept, centres = crops.amax(2) - crops.amin(2), crops.mean(2)
    assert (float(kept.min()), float(kept.max())) == pytest.approx((0.6, 1), abs=0.015)
    assert abs(np.corrcoef(kept.T)[0, 1]) < 0.2
    assert (centres - 0.5).abs().max() > 0.1


def test_adapting_batch_norms_changes_their_statistics_alone(site, tmp_path, batches_of):
    lesson = lesson_of(site, tmp_path)
    pupil, (batches, _) = Pupil(lesson), batches_of(lesson)
    steps = len(list(adapt_batch_norms(pupil, batches, 8)))
    for name, parameter in site.network.named_parameters():
        assert torch.equal(pupil.weights()[name], parameter)
    with torch.no_grad():
        first = site.network.conv1[0](torch.cat([batches.at(at).inputs for at in range(steps)]))
    assert torch.allclose(pupil.network.conv1[1].running_mean, first.mean((0, 2, 3)), atol=1e-5)
