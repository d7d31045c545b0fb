import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from overread.domain.calibration import calibrated
from overread.domain.lessons import Answers
from overread.repair.choice import Attempt, choose, selection_figures
from overread.repair.on_the_card import with_new_calibration
from overread.repair.trial_wording import threshold_text
from overread_models.card import ModelCard

CARD = ModelCard(task="binary", labels=["mass"], input={"size": 8})


def answers_of(scores, truth):
    scores, truth = (np.array(at).reshape(len(at), -1) for at in (scores, truth))
    return Answers(scores, truth, np.arange(len(truth)), np.ones(len(truth)))


def attempt(old, new):
    return Attempt(CARD, {"old": answers_of(old, [0, 1]), "new": answers_of(new, [0, 1])}, "")


def test_the_cheapest_remedy_that_is_about_as_good_is_chosen():
    attempts = {
        "threshold": attempt([0.1, 0.4], [0.1, 0.9]),
        "batch_norm": attempt([0.1, 0.9], [0.1, 0.9]),
        "fine_tuning": attempt([0.05, 0.95], [0.05, 0.95]),
    }
    assert choose(attempts, 1)[0] == "batch_norm"
    attempts["batch_norm"] = attempt([0.45, 0.55], [0.45, 0.55])
    assert choose(attempts, 1)[0] == "fine_tuning"


def test_a_fine_tuning_that_did_harm_is_not_chosen():
    harmed = attempt([0.9, 0.1], [0.1, 0.9])
    assert (
        choose({"threshold": attempt([0.1, 0.9], [0.6, 0.9]), "fine_tuning": harmed}, 1)[0]
        == "threshold"
    )


def test_a_cheap_remedy_that_leaves_a_gap_must_be_clearly_better_than_fine_tuning():
    # Their Brier scores are 0.185 and 0.2165 on the new cases.
    attempts = {
        "threshold": attempt([0.1, 0.9], [0.1, 0.4]),
        "fine_tuning": attempt([0.1, 0.9], [0.1, 0.35]),
    }
    assert choose(attempts, baseline=0.9)[0] == "fine_tuning"
    assert choose(attempts, baseline=0.5)[0] == "threshold"
    attempts["fine_tuning"] = attempt([0.1, 0.6], [0.1, 0.4])
    assert choose(attempts, baseline=0.9)[0] == "threshold"


def test_selection_figures_agree_with_scikit_learn():
    chance = np.random.default_rng(0)
    card = ModelCard(task="multiclass", labels=["a", "b", "c"], input={"size": 8})
    classes, scores = chance.choice(3, 90, p=[0.6, 0.3, 0.1]), chance.dirichlet([1] * 3, 90)
    answers = answers_of(scores, np.eye(3, dtype=int)[classes])
    expected = balanced_accuracy_score(classes, scores.argmax(1))
    assert answers.balanced_accuracy(card) == pytest.approx(expected)
    assert selection_figures(card, {"old": answers})["old"].value == pytest.approx(expected)


def test_a_second_recalibration_is_judged_on_the_scores_that_its_card_will_give():
    chance = np.random.default_rng(0)
    raw = chance.uniform(0.05, 0.95, (200, 1))
    first = {"mass": {"slope": 3, "intercept": -2}}
    card = ModelCard(task="binary", labels=["mass"], input={"size": 8}, calibration=first)
    answers = {"old": answers_of(calibrated(card, raw), (chance.random((200, 1)) < raw) * 1)}
    again = with_new_calibration(card, answers, answers)
    assert again.answers["old"].scores == pytest.approx(calibrated(again.card, raw))
    assert again.calibration["mass"].slope == pytest.approx(1, abs=0.35)


def test_only_the_thresholds_that_moved_are_named():
    before = {"mass": 0.5, "hernia": 0.5}
    assert (
        threshold_text(before, before | {"mass": 0.2}) == "The threshold of mass from 0.5 to 0.2."
    )
    assert threshold_text(before, before) == "No better threshold was found."
