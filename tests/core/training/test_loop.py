import pytest
import torch

from overread.domain.errors import InputError
from overread.domain.policy import Policy, PolicyShift
from overread.training.loop import rate_at
from support.lessons import lesson_of, trained, training_of

NOISY = Policy(shifts=(PolicyShift(shift="gaussian_noise", probability=0.5, low=0, high=0.05),))


def moved(site, weights):
    original = site.network.state_dict()
    return {name for name, each in weights.items() if not torch.equal(each, original[name])}


def distance(site, weights):
    parameters = site.network.named_parameters()
    return sum(float((weights[name] - each.detach()).square().sum()) for name, each in parameters)


def test_training_the_head_moves_nothing_else_not_even_a_norms_statistics(site, tmp_path):
    weights, training = trained(lesson_of(site, tmp_path, unfreeze="head"))
    assert moved(site, weights) == {"fc.weight", "fc.bias"}
    assert training.trained_parameters == sum(at.numel() for at in site.network.fc.parameters())


def test_partial_training_leaves_the_early_layers_alone(site, tmp_path):
    changed = moved(site, trained(lesson_of(site, tmp_path, unfreeze="partial"))[0])
    assert {name.split(".")[0] for name in changed} >= {"layer4", "fc"}
    assert not {name.split(".")[0] for name in changed} & {"conv1", "bn1", "layer1", "layer2"}


@pytest.mark.parametrize("unfreeze", ["full", "gradual"])
def test_every_layer_that_thaws_is_in_the_optimiser(site, tmp_path, unfreeze):
    weights, _ = trained(lesson_of(site, tmp_path, unfreeze=unfreeze, wrong_new=True))
    assert moved(site, weights) == set(site.network.state_dict())


def test_gradual_training_begins_with_the_head(site, tmp_path):
    with training_of(lesson_of(site, tmp_path, unfreeze="gradual", steps=100)) as (pupil, steps):
        next(steps)
        assert moved(site, pupil.weights()) == {"fc.weight", "fc.bias"}


@pytest.mark.parametrize("anchor", ["l2sp", "fisher"])
def test_an_anchor_keeps_weights_and_statistics_near_the_original(site, tmp_path, anchor):
    usual = {"wrong_new": True, "replay": 0, "steps": 20}
    free, _ = trained(lesson_of(site, tmp_path / "free", **usual))
    held, _ = trained(
        lesson_of(site, tmp_path / "held", anchor=anchor, anchor_strength=1e4, **usual)
    )
    assert distance(site, held) < distance(site, free) / 2
    assert not [name for name in moved(site, held) if "running" in name]


def test_a_stopped_training_ends_exactly_as_an_unbroken_one(site, tmp_path):
    usual = {
        "policy": NOISY,
        "wrong_new": True,
        "anchor": "fisher",
        "anchor_strength": 1,
        "checks": 3,
    }
    whole, unbroken = trained(lesson_of(site, tmp_path / "whole", **usual))
    lesson = lesson_of(site, tmp_path / "stopped", **usual)
    with training_of(lesson) as (_, steps):
        next(step for step in steps if step.curve and step.fraction == 0.5)
        steps.close()
    weights, resumed = trained(lesson)
    assert (unbroken.resumed_from, resumed.resumed_from) == (None, 3)
    assert resumed.curve == unbroken.curve
    assert all(torch.equal(weights[name], each) for name, each in whole.items())


def test_a_damaged_checkpoint_means_a_fresh_start(site, tmp_path):
    (tmp_path / "checkpoint.pt").write_bytes(b"PK\x03\x04 cut short")
    assert trained(lesson_of(site, tmp_path))[1].resumed_from is None


def test_training_stops_early_and_keeps_the_best_weights(site, tmp_path):
    """It learns labels that contradict the selection cases, so it only gets worse."""
    usual = {"wrong_new": True, "replay": 0, "steps": 60, "checks": 30, "learning_rate": 3e-3}
    lesson = lesson_of(site, tmp_path / "patient", patience=2, **usual)
    weights, training = trained(lesson)
    assert training.stopped_early
    assert training.curve.points[-1].step == training.best_step + 4
    with training_of(lesson_of(site, tmp_path / "again", **usual)) as (pupil, steps):
        # This is the progress of the check itself, during which the pupil holds what it scores.
        before = (training.best_step - 1) / 60
        next(step for step in steps if step.fraction == before)
        next(steps)
        assert torch.equal(pupil.weights()["fc.weight"], weights["fc.weight"])


def test_a_training_that_diverges_says_so(site, tmp_path):
    with pytest.raises(InputError, match="diverged"):
        trained(lesson_of(site, tmp_path, learning_rate=1e30))


def test_the_rate_rises_for_a_tenth_and_never_reaches_zero():
    rates = [rate_at(step, 100) for step in range(100)]
    assert rates[:10] == pytest.approx([step / 10 for step in range(1, 11)])
    assert rates[10:] == sorted(rates[10:], reverse=True)
    assert 0 < rates[-1] < 0.001


@pytest.mark.parametrize(
    ("has_new", "errors", "kept"),
    [(False, (0.1, 0.105), 3), (True, (0.1, 0.105), 6), (True, (0.1, 0.12), 3)],
)
def test_with_new_cases_only_a_clearly_better_check_beats_the_last(
    site, tmp_path, monkeypatch, has_new, errors, kept
):
    lesson, waiting = lesson_of(site, tmp_path, checks=2), iter(errors)
    if has_new:
        lesson.select["new"] = lesson.select["old"]
    monkeypatch.setattr("overread.training.loop.mean_error", lambda *_: next(waiting))
    assert trained(lesson)[1].best_step == kept
