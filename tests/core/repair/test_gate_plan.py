import numpy as np

from overread.audit.plan_checks import settle
from overread.domain.plan import AuditPlan, Condition, ShiftChoice
from overread.repair import gate_plan


def levels(number):
    return [Condition(shift="rotation", level=at + 1) for at in range(number)]


def test_each_direction_is_taken_where_it_failed_or_at_its_severest_everyday_level():
    shifts = {"rotation": (2, 5, 90), "brightness": (0.8, 0.9, 1.1), "horizontal_flip": ()}
    plan = AuditPlan(shifts=[ShiftChoice(name=name, levels=at) for name, at in shifts.items()])
    targets = [Condition(shift="brightness", level=0.9), Condition(shift="jpeg", level=10)]
    plan = settle(gate_plan.with_targets(plan, targets), labelled=True)
    assert gate_plan.telling_levels(plan, targets, (), "radiograph") == [
        *targets,
        Condition(shift="rotation", level=5),
        Condition(shift="brightness", level=1.1),
    ]


def test_the_budget_is_kept_by_sampling_and_then_by_dropping_other_shifts():
    for number in (5, 12, 30):
        retest = gate_plan.within_budget(levels(number), 4, 621, cost=1, spent=621)
        assert 4300 < 2 * (621 + len(retest.conditions) * retest.studies) <= 4500
        assert retest.studies >= 100
        assert [*retest.conditions, *retest.dropped] == levels(number)
    assert "Left out altogether: Rotation (17°)" in next(gate_plan.cut_notes(retest, 50, 621))


def test_targets_are_never_dropped():
    retest = gate_plan.within_budget(levels(40), 35, 621, cost=1, spent=621)
    assert (len(retest.conditions), retest.studies) == (35, 60)


def test_the_sample_keeps_every_study_of_a_rare_finding():
    truth = np.zeros((1000, 2), int)
    truth[:8, 0], truth[500:, 1] = 1, 1
    sample = gate_plan.stratified_sample(truth, 100, seed=0)
    assert len(set(sample)) == 100
    assert truth[sample].sum(axis=0).tolist() == [8, 50]
