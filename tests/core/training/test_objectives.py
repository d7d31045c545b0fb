import math

import numpy as np
import pytest
import torch
from sklearn.metrics import log_loss
from torchvision.ops import sigmoid_focal_loss

from overread.domain.scores import finding_scores
from overread.domain.training import TrainingSettings
from overread.inference.logits import finding_logits
from overread.inference.scorer import scores_from_outputs
from overread.training.anchors import WeightAnchor, fisher_sample
from overread.training.losses import Objective
from overread_models.card import ModelCard

LINE = {"slope": 0.5, "intercept": 1}


def card_of(task, labels, **more):
    return ModelCard(task=task, labels=labels, input={"size": 8}, **more)


def loss_of(card, outputs, truth, prevalence=(0.5,), resample=False, loss="plain"):
    settings = TrainingSettings(
        steps=1, batch_size=2, learning_rate=1, resample=resample, loss=loss
    )
    return float(Objective(card, settings, np.array(prevalence))(outputs, torch.tensor(truth)))


@pytest.mark.parametrize("output", ["logits", "probabilities"])
@pytest.mark.parametrize(
    ("task", "labels", "width"),
    [
        ("binary", ["mass", "normal"], 2),
        ("binary", ["normal", "mass"], 2),
        ("binary", ["normal", "mass"], 1),
        ("multilabel", ["mass", "b", "c"], 3),
        ("multiclass", ["mass", "b", "c"], 3),
    ],
)
def test_training_reads_outputs_as_scoring_does(task, labels, width, output):
    card = card_of(task, labels, output=output, calibration={"mass": LINE})
    outputs = torch.randn(5, width, generator=torch.Generator().manual_seed(0))
    if output == "probabilities":
        outputs = outputs.sigmoid() if task == "multilabel" or width == 1 else outputs.softmax(1)
    logits = finding_logits(outputs, card)
    scores = logits.softmax(1) if task == "multiclass" else logits.sigmoid()
    assert scores.numpy() == pytest.approx(
        finding_scores(card, scores_from_outputs(outputs, card)), abs=1e-5
    )


def test_the_three_losses_agree_with_other_libraries():
    card, outputs = card_of("binary", ["mass"]), torch.tensor([[2.0], [-1.0], [0.5], [-3.0]])
    truth, scores = [[1], [0], [0], [0]], outputs.sigmoid().numpy()
    assert loss_of(card, outputs, truth) == pytest.approx(log_loss(np.array(truth), scores))
    weighted = log_loss(np.array(truth), scores, sample_weight=[3, 1, 1, 1])
    assert loss_of(card, outputs, truth, (0.25,), loss="weighted") == pytest.approx(weighted)
    focal = sigmoid_focal_loss(outputs, torch.tensor(truth).float(), alpha=-1, reduction="mean")
    assert loss_of(card, outputs, truth, loss="focal") == pytest.approx(float(focal))


def test_an_unknown_label_is_not_learnt_as_absent():
    card, outputs = card_of("multilabel", ["a", "b"]), torch.tensor([[0.0, 9.0]])
    assert loss_of(card, outputs, [[1, -1]], (0.5, 0.5)) == pytest.approx(math.log(2))


def test_with_balanced_classes_even_odds_lie_at_the_deployed_threshold():
    card = card_of("binary", ["mass"], thresholds={"mass": 0.1})
    at_threshold = torch.tensor([[0.1]]).logit()
    for truth in (0, 1):
        assert loss_of(card, at_threshold, [[truth]], resample=True) == pytest.approx(math.log(2))


def test_an_anchors_pull_is_its_penaltys_gradient():
    weight = torch.nn.Parameter(torch.tensor([1.0, 1.0]))
    anchor = WeightAnchor([weight], 0.5)
    anchor.weigh_by([torch.tensor([30.0, 10.0])])
    weight.data += 2
    weight.grad = torch.ones(2)
    anchor.pull()
    assert weight.grad.tolist() == [1 + 0.5 * 1.5 * 2, 1 + 0.5 * 0.5 * 2]


@pytest.mark.parametrize("task", ["multilabel", "multiclass"])
def test_fisher_information_is_that_of_a_logistic_regression(task):
    """For either link it is the sum of p (1 - p) x squared."""
    chance = torch.Generator().manual_seed(0)
    inputs = torch.randn(4, 2, generator=chance)
    weight = torch.randn(3, 2, generator=chance).requires_grad_()
    card = card_of(task, ["a", "b", "c"])
    drawn = [fisher_sample(inputs @ weight.T, card, [weight], chance)[0] for _ in range(1500)]
    logits = (inputs @ weight.T).detach()
    scores = logits.softmax(1) if task == "multiclass" else logits.sigmoid()
    expected = (scores * (1 - scores)).T @ inputs.square()
    assert torch.stack(drawn).mean(0).numpy() == pytest.approx(expected.numpy(), rel=0.15)
