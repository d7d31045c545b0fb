import numpy as np
from scipy.special import expit

from overread.audit.card_fit import Judge
from overread.operations.card_check.sampling import balanced_sample
from overread_models.card import ModelCard
from support.builders import card

TRUTH = np.arange(40) % 2


def gain(own, other, alternatives, truth=TRUTH):
    judge = Judge(card(), truth[:, None])
    before, after = (
        judge.measure(np.stack([1 - scores, scores], axis=1), 0, stream)
        for stream, scores in enumerate((own, other))
    )
    return after.gain_over(before, alternatives)


def test_the_luckiest_of_many_equal_alternatives_is_seldom_far_better():
    generator, tempting, warned = np.random.default_rng(0), 0, 0
    for _ in range(40):
        own, *others = expit(TRUTH - 0.5 + generator.normal(size=(21, 40)))
        luckiest = max(others, key=lambda at: at[TRUTH == 1].mean() - at[TRUTH == 0].mean())
        result = gain(own, luckiest, len(others))
        tempting, warned = tempting + bool(result.large), warned + bool(result.proven)
    assert tempting >= 15
    assert warned <= 2


def test_better_calls_do_not_count_if_the_ranking_is_worse():
    generator, truth = np.random.default_rng(1), np.arange(400) % 2
    timid = expit(3 * truth - 9 + generator.normal(size=400))
    bold = expit(1.5 * (truth - 0.5) + generator.normal(size=400))
    result = gain(timid, bold, 1, truth)
    assert result.estimates["balanced_accuracy"].low > 0.2
    assert not result.proven


def test_the_sample_holds_a_rare_finding_and_no_patient_twice():
    truth = (np.arange(2000) < 20).astype(int)[:, None]
    patients = [str(at // 2) for at in range(2000)]
    chosen = balanced_sample(truth, patients, 50, seed=3)
    assert len({patients[at] for at in chosen}) == len(chosen) == 50
    assert truth[chosen[:20]].sum() == 10
    assert (
        chosen == balanced_sample(truth, patients, 50, 3) != balanced_sample(truth, patients, 50, 4)
    )


def test_two_exchanged_labels_are_not_lost_in_the_mean_of_many():
    generator, names = np.random.default_rng(0), [f"finding {at}" for at in range(14)]
    truth = (generator.random((200, 14)) < 0.2).astype(int)
    scores = 1 / (1 + np.exp(-generator.normal(1.5 * truth)))
    judge = Judge(ModelCard(task="multilabel", labels=names, input={"size": 24}), truth)
    assert judge.outranked(scores) == {}
    exchanged = scores[:, [1, 0, *range(2, 14)]]
    assert judge.outranked(exchanged) == {names[0]: names[1], names[1]: names[0]}
