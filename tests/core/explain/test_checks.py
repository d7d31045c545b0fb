import numpy as np
import pytest
import torch
from scipy import ndimage

from overread.explain import measures
from overread.explain.checks import Goal, Proposal, best_of, measured
from overread.explain.explainer import shares_of
from overread.explain.filters import blurred, in_bytes
from overread.explain.judge import Judge
from overread.inference.scorer import Scorer
from overread_models.card import ModelCard
from support.explained import a_case, disc_in, judge_of


def judged(judge, image, edited, direction="remove", region=None, label="nodule"):
    region = torch.ones_like(image) if region is None else region
    goal = Goal(judge, label, direction, in_bytes(image), region, None)
    return measured(goal, judge.scores(goal.image), Proposal("prior", 1, in_bytes(edited)))


def judge_by(function, task="multilabel", labels=("nodule",), **more):
    class Network(torch.nn.Module):
        def forward(self, images):
            return torch.stack(function(images[:, 0]), dim=1)

    card = ModelCard(task=task, labels=labels, input={"size": 64, "channels": 1}, **more)
    return Judge(card, Scorer(Network(), card, torch.device("cpu")))


def spot(amount, at=20):
    image = torch.zeros(1, 1, 64, 64)
    image[..., at : at + 12, at : at + 12] = amount
    return blurred(image, 1.5)


def brightness(images, at=20):
    return images[:, at : at + 12, at : at + 12].mean(dim=(1, 2)) - 0.5


GREY = torch.full((1, 1, 64, 64), 0.5)


def test_ssim_agrees_with_the_formula_worked_in_scipy():
    one = ndimage.gaussian_filter(np.random.default_rng(0).random((40, 50)), 1)
    other = one * 0.8 + np.random.default_rng(1).normal(0.1, 0.03, one.shape)
    values = []
    for top, left in np.ndindex(34, 44):
        a, b = (each[top : top + 7, left : left + 7].ravel() for each in (one, other))
        (va, both), (_, vb) = np.cov(a, b)
        tone = (2 * a.mean() * b.mean() + 1e-4) / (a.mean() ** 2 + b.mean() ** 2 + 1e-4)
        values.append(tone * (2 * both + 9e-4) / (va + vb + 9e-4))
    found = measures.ssim(*(torch.tensor(each)[None, None] for each in (one, other)))
    assert found == pytest.approx(np.mean(values), abs=1e-9)


def test_taking_the_true_lesion_away_is_credible(site):
    _, image = a_case(site, finding=True)
    disc = torch.tensor(disc_in(image[0, 0].numpy()))
    edit = judged(judge_of(site), image, image - 0.15 * disc)
    assert edit.credible
    assert edit.sip == pytest.approx(0.15 * disc.numpy().mean(), abs=5e-4)


def test_an_attack_flips_the_model_and_is_rejected(site):
    judge, (_, image) = judge_of(site), a_case(site, finding=False)
    attacked = image.clone()
    for _ in range(12):
        lead = judge.traced_leads(attacked.requires_grad_(), "nodule").sum()
        step = torch.autograd.grad(lead, attacked)[0].sign() * 2 / 255
        attacked = (attacked + step).clamp(image - 8 / 255, image + 8 / 255).detach()
    edit = judged(judge, image, attacked, "add")
    assert edit.flips
    assert {"invisible", "grainy"} <= set(edit.objections)


def test_a_sham_is_rejected_even_by_a_model_that_flags_any_disturbance():
    steady = judge_by(lambda images: [60 * brightness(images) - 3])
    assert judged(steady, GREY, GREY + spot(0.15), "add").credible
    assert judged(steady, GREY, GREY + spot(0.15, at=45), "add").objections == ("no_flip",)
    jumpy = judge_by(lambda images: [60 * brightness(images).abs() - 3])
    assert judged(jumpy, GREY, GREY + spot(0.15), "add").objections == ("any_change",)


def test_each_other_objection_can_be_raised_alone():
    judge = judge_by(lambda images: [60 * brightness(images) - 3])
    elsewhere = (spot(1, at=45) > 0.5).float()
    assert judged(judge, GREY, GREY + spot(0.15), "add", elsewhere).objections == ("strays",)
    assert judged(judge, GREY, GREY + 0.15, "add").objections == ("too_large",)
    exact = judge_by(lambda images: [60 * brightness(images) - 60 * spot(0.15).max() * 0.78])
    assert judged(exact, GREY, GREY + spot(0.15), "add").objections == ("fragile",)
    two = judge_by(
        lambda images: [4 * brightness(images) - 0.2, 60 * brightness(images) - 3],
        labels=("nodule", "effusion"),
    )
    assert judged(two, GREY, GREY + spot(0.15), "add").objections == ("side_effects",)


def test_a_credible_edit_is_preferred_to_one_that_scores_better():
    judge = judge_by(lambda images: [60 * brightness(images) - 3])
    edits = [judged(judge, GREY, edited, "add") for edited in (GREY + 0.3, GREY + spot(0.12))]
    assert edits[0].cpg > edits[1].cpg
    assert best_of(edits) == 1


@pytest.mark.parametrize(
    ("options", "label", "lead"),
    [
        ({"labels": ("a", "b", "c"), "task": "multiclass"}, "b", -1.5),
        ({"labels": ("a", "b", "c"), "thresholds": {"c": 0.1}}, "c", 2 + np.log(9)),
    ],
)
def test_a_lead_is_measured_from_the_deployed_decision(options, label, lead):
    judge = judge_by(lambda images: [brightness(images) + at for at in (1, 0.5, 2)], **options)
    assert judge.leads(judge.scores(GREY), label)[0] == pytest.approx(lead, abs=1e-5)
    assert judge.traced_leads(GREY, label).item() == pytest.approx(lead, abs=1e-5)


def test_candidates_are_dealt_across_the_generators():
    both = {"prior", "transplant"}
    assert shares_of(1, both) == {"prior": 1}
    assert shares_of(3, both) == {"prior": 2, "transplant": 1}
    assert shares_of(5, both) == {"prior": 3, "transplant": 2}
    assert shares_of(5, {"transplant"}) == {"transplant": 5}
