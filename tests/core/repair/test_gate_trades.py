"""Which losses the gate lets a gain pay for, and how it then tells of them."""

import numpy as np
import pytest

from overread.domain.gate_wording import tone_of
from support.gates import calls, cohort, gate_of, scored

HELD = cohort("old", 250, (10, 20), (10, 20))
MENDED = cohort("new", 100, (40, 10), (8, 10))


def outcome(gate, kind):
    return next(check.outcome for check in gate.checks if check.kind == kind)


def test_missed_old_cases_that_buy_far_fewer_false_flags_pass_and_head_the_verdict():
    # From 99% and 55% to 93% and 85%.
    gate = gate_of(cohort("old", 300, (3, 135), (21, 45)), MENDED)
    assert (gate.verdict, tone_of(gate)) == ("accepted", "worse")
    assert gate.headline.endswith("but misses more of the old cases")
    assert gate.summary.startswith("It has a price: more missed cases")
    assert "from 99.0% to 93.0%" in gate.summary


def test_missed_old_cases_that_may_be_more_than_is_paid_for_leave_it_open():
    gate = gate_of(cohort("old", 250, (5, 80), (25, 30)), MENDED)
    assert (gate.verdict, outcome(gate, "forgetting")) == ("inconclusive", "inconclusive")


def test_a_trade_whose_gain_may_be_chance_leaves_it_open():
    gate = gate_of(HELD, cohort("new", 60, (24, 3), (12, 13)))
    assert (gate.verdict, gate.worse[0].shown) == ("inconclusive", True)


def with_a_small_group(ill, before, after):
    """A lower threshold gains 20 points on the rest. The group has 60 without the finding."""
    truth = np.r_[np.repeat([1, 0], 400), np.repeat([1, 0], [ill, 60])]
    sides = (
        np.r_[calls(400, *rest), calls(ill, own[0], 0)[:ill], calls(60, 0, own[1])[60:]]
        for rest, own in (((240, 4), before), ((30, 54), after))
    )
    ages = ["under 80"] * 800 + ["80 and over"] * (ill + 60)
    return gate_of(HELD, scored("new", truth, *sides, age=ages))


@pytest.mark.parametrize(
    ("ill", "before", "after"),
    [(6, (3, 0), (1, 12)), (3, (0, 0), (0, 12)), (0, (0, 0), (0, 12))],
    ids=["a measured gain", "none left to find", "nobody with the finding"],
)
def test_a_small_group_need_not_prove_the_gain_of_the_whole(ill, before, after):
    gate = with_a_small_group(ill, before, after)
    assert (gate.verdict, outcome(gate, "subgroups")) == ("accepted", "inconclusive")
    assert any(at.shown and "80 and over" in at.subject for at in gate.worse)


def test_a_group_that_is_shown_to_lose_by_the_trade_still_fails():
    gate = with_a_small_group(40, (2, 0), (2, 30))
    assert gate.headline == "Rejected: the candidate is worse for a group of patients"


def test_scores_lifted_for_a_rare_finding_are_paid_for_by_better_decisions():
    truth = np.repeat([1, 0], [100, 1900])
    before = np.repeat([0.3, 0.8, 0.02], [50, 50, 1900])
    after = np.repeat([0.4, 0.9, 0.6, 0.25], [10, 90, 40, 1860])
    gate = gate_of(scored("old", truth, before, after))
    assert gate.verdict == "accepted"
    assert {at.metric for at in gate.worse if at.shown} >= {"brier", "ece"}
    assert "worse as probabilities" in gate.checks[3].text


def test_eased_criteria_are_told_with_the_verdict():
    lost = cohort("old", 250, (10, 20), (10, 45))
    assert gate_of(lost, MENDED).verdict == "rejected"
    gate = gate_of(lost, MENDED, most_forgetting=0.1, margin=0.2)
    assert gate.verdict == "accepted"
    assert "at most 10 points of forgetting" in gate.summary
    assert "eased" not in gate_of(HELD, MENDED).summary
