import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from overread.domain.shortcut_tables import shortcut_sections
from overread.domain.shortcuts import Shortcuts
from overread.shortcuts import association
from overread.shortcuts.clues import Clue
from overread.shortcuts.findings import shortcut_findings
from overread.shortcuts.overlap import summarise_overlap
from overread.shortcuts.targets import Target, with_any_finding
from overread.shortcuts.trait_checks import check_traits

N = 400
EACH_ALONE = np.arange(N)
TRUTH = EACH_ALONE % 2
NO_OVERLAP = summarise_overlap([], (), {}, [], None)


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape or N)


def brightness(values):
    return Clue("brightness", "Brightness", "exposure", values[:, None], (("light", "dark"),))


def findings_of(clue, target):
    return shortcut_findings(check_traits([clue], [target], EACH_ALONE, 0), (), NO_OVERLAP, 0.1)


def test_auroc_agrees_with_scikit_learn_and_its_width_with_hanley_and_mcneil():
    values = (noise(0) + TRUTH).round(1)
    found = association.auroc(values, TRUTH == 1, EACH_ALONE)
    a = roc_auc_score(TRUTH, values)
    variance = (a * (1 - a) + 199 * (a / (2 - a) + 2 * a**2 / (1 + a) - 2 * a**2)) / 200**2
    assert found.value == pytest.approx(a)
    assert found.high - found.low == pytest.approx(2 * 1.96 * variance**0.5, rel=0.06)


def test_copies_of_a_patients_study_add_no_certainty():
    values, present = noise(1) + 0.3 * TRUTH, TRUTH == 1
    tenfold = [np.tile(each, 10) for each in (values, present, EACH_ALONE)]
    once, often = association.auroc(values, present, EACH_ALONE), association.auroc(*tenfold)
    assert (often.low, often.high) == pytest.approx((once.low, once.high))
    assert association.z_scores(tenfold[0][:, None], *tenfold[1:]) == pytest.approx(
        association.z_scores(values[:, None], present, EACH_ALONE), rel=0.05
    )


def test_a_fit_cannot_learn_labels_by_recognising_patients():
    patients = EACH_ALONE // 10
    present, columns = patients % 2 == 1, noise(2, 40, 60)[patients]
    by_study, by_patient = (
        roc_auc_score(present, association.cross_validated(columns, present, groups, 0))
        for groups in (EACH_ALONE, patients)
    )
    assert by_study > 0.95
    assert by_patient < 0.7


def test_a_trait_that_tells_the_label_is_a_caution_and_shuffled_labels_give_nothing():
    clue = brightness(noise(3) - TRUTH)
    (finding,) = findings_of(clue, Target("tb", TRUTH))
    assert (finding.kind, finding.title) == ("data", "Brightness: dark more often have tb")
    for seed in range(10):
        assert not findings_of(clue, Target("tb", np.random.default_rng(seed).permutation(TRUTH)))


def test_only_a_model_whose_score_goes_with_the_trait_is_accused():
    values = noise(4) + TRUTH
    scores = {"data": noise(5) + 2 * TRUTH - 1, "shortcut": values - 0.5 + 0.3 * noise(5)}
    for kind, own in scores.items():
        (finding,) = findings_of(brightness(values), Target("tb", TRUTH, own, own > 0))
        assert finding.kind == kind


def test_graver_disease_may_raise_both_the_trait_and_the_score():
    gravity = TRUTH * np.abs(noise(6)) * 2
    scores = gravity + 0.3 * noise(7) - 1
    (finding,) = findings_of(
        brightness(gravity + noise(8)), Target("tb", TRUTH, scores, scores > 0)
    )
    assert finding.kind == "data"


def test_age_is_a_finding_only_when_it_nearly_separates_the_classes():
    def age(gap):
        return Clue("age", "Age", "patient", (noise(9) + gap * TRUTH)[:, None], (("old", "young"),))

    assert not findings_of(age(0.8), Target("tb", TRUTH))
    assert findings_of(age(2.5), Target("tb", TRUTH))


def test_any_finding_is_unknown_until_one_is_present_or_all_are_absent():
    targets = [Target("a", np.array([1, 0, 0, -1])), Target("b", np.array([-1, 0, -1, 1]))]
    assert with_any_finding(targets, several=True)[0].truth.tolist() == [1, 0, -1, 1]


def test_many_findings_make_one_row_for_a_trait_and_too_few_cases_are_no_pass():
    rare = Target("rare", (EACH_ALONE < 3).astype(int))
    targets = with_any_finding([Target("common", TRUTH), rare], several=True)
    checks = check_traits([brightness(noise(10) + TRUTH)], targets, EACH_ALONE, 0)
    rows = {at: shortcut_sections(Shortcuts(traits=checks), at)[0].rows for at in (None, "rare")}
    assert [row[-1].text for row in rows[None]] == [
        "Light more often have a finding (also tells 1 label)"
    ]
    assert rows["rare"][0][-1].verdict == "inconclusive"
