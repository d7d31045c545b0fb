from dataclasses import replace

import pytest
import torch

from overread.domain.errors import InputError
from overread.domain.policy import Policy, PolicyShift
from overread.domain.repair import REMEDIES
from overread.inference.devices import available_devices
from overread.jobs.training_orders import TrainNetwork, TryRemedies
from overread.tasks.repairing import try_remedies
from overread.tasks.training import train_network
from support.lessons import lesson_of, trained, training_of

GPU = available_devices()[0].type
pytestmark = [pytest.mark.gpu, pytest.mark.skipif(GPU == "cpu", reason="There is no GPU.")]
POLICY = Policy(
    audit="an audit",
    shifts=(
        PolicyShift(shift="zoom_in", probability=0.5, low=0.9, high=1),
        PolicyShift(shift="gaussian_noise", probability=0.9, low=0, high=0.05),
    ),
)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"anchor": "l2sp", "anchor_strength": 1, "unfreeze": "partial", "loss": "focal"},
        {"anchor": "fisher", "anchor_strength": 1, "unfreeze": "gradual", "loss": "weighted"},
    ],
)
def test_the_first_loss_is_that_of_the_cpu_and_weights_stay_float32(site, tmp_path, settings):
    usual = {"policy": POLICY, "wrong_new": True, "checks": 2} | settings
    (_, on_cpu), (weights, on_gpu) = (
        trained(lesson_of(site, tmp_path / name, device=device, **usual))
        for name, device in (("first", "cpu"), ("second", GPU))
    )
    assert on_gpu.device.startswith(GPU)
    assert on_gpu.precision.startswith("mixed" if GPU == "cuda" else "float32")
    assert on_gpu.curve.points[0].loss == pytest.approx(on_cpu.curve.points[0].loss, rel=0.1)
    assert weights["fc.weight"].dtype == torch.float32
    assert all(each.isfinite().all() for each in weights.values())
    assert not torch.equal(weights["fc.weight"], site.network.fc.weight)


@pytest.mark.parametrize(("first", "then"), [(GPU, GPU), (GPU, "cpu"), ("cpu", GPU)])
def test_a_checkpoint_goes_on_wherever_it_was_made(site, tmp_path, first, then):
    lesson = lesson_of(site, tmp_path, device=first, checks=3)
    with training_of(lesson) as (_, steps):
        next(step for step in steps if step.fraction == 0.5)
        steps.close()
    training = trained(replace(lesson, device=then))[1]
    assert (training.resumed_from, training.curve.points[-1].step) == (3, 6)
    assert training.device.startswith(then)


def test_every_remedy_is_tried_and_fine_tuning_mends_noise(site, tmp_path):
    lesson = lesson_of(site, tmp_path, device=GPU, policy=POLICY, steps=80, batch_size=16)
    *_, remedied = try_remedies(TryRemedies(lesson, REMEDIES))
    assert not [trial.remedy for trial in remedied.trials if trial.not_tried]
    before, *_, tuned = (trial.selection["shifted"].value for trial in remedied.trials)
    assert tuned > before


@pytest.mark.skipif(GPU != "cuda", reason="Only CUDA can be given a memory allowance.")
def test_too_large_a_batch_is_named(site, tmp_path):
    lesson = lesson_of(site, tmp_path, device=GPU, batch_size=4096, steps=1)
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(60e6 / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(InputError, match="smaller --batch-size"):
            list(train_network(TrainNetwork(lesson)))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
