import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import recall_score, roc_auc_score

from overread.domain.sections import section_lines
from overread.domain.subgroup_tables import subgroup_sections
from overread.subgroups.chance import Errors, Tally
from support.builders import card
from support.subgrouped import cases, examined

ROWS = np.arange(800)
TRUTH = ROWS % 2
SEX = np.array(["F", "M"])[ROWS // 2 % 2]
VIEW = np.array(["AP", "PA"])[ROWS // 4 % 2]
LUCK = (ROWS // 8 * 37 % 100) / 100
"""Evenly spread within each class, sex and view, so that error rates are exact."""
STUDIES = cases(ROWS, sex=SEX, view=VIEW)


def scores(missed=0.1, false=0.1):
    wrong = np.where(TRUTH, missed, false) > LUCK
    return np.where(TRUTH ^ wrong, 0.6, 0.1) + LUCK * 0.3


def text(subgroups, label=None):
    return "\n".join(
        line for at in subgroup_sections(subgroups, label) for line in section_lines(at)
    )


def p_value(wrong, members, patients):
    errors = Errors(np.ones((len(wrong), 1), bool), wrong[:, None], patients)
    return np.exp(Tally(*errors.tally(members)).log_p()[0])


@pytest.mark.parametrize(
    "table", [[[9, 11], [4, 76]], [[5, 0], [0, 40]], [[300, 700], [2500, 7500]]]
)
def test_independent_studies_get_fishers_exact_test_and_copies_add_nothing(table):
    wrong = np.repeat([True, False, True, False], np.ravel(table))
    members, patients = np.arange(len(wrong)) < sum(table[0]), np.arange(len(wrong))
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    assert p_value(wrong, members, patients) == pytest.approx(expected)
    copies = (np.tile(each, 6) for each in (wrong, members, patients))
    assert p_value(*copies) == pytest.approx(expected)


def test_a_groups_figures_agree_with_scikit_learn():
    given = scores(np.where(SEX == "F", 0.4, 0.1), 0.2)
    figures = {at.metric: at for at in examined(STUDIES, TRUTH, given).figures if at.group == "F"}
    truth, given = TRUTH[SEX == "F"], given[SEX == "F"]
    assert {name: (at.value, at.n) for name, at in figures.items()} == {
        "sensitivity": (pytest.approx(recall_score(truth, given >= 0.5)), 200),
        "specificity": (pytest.approx(recall_score(truth, given >= 0.5, pos_label=0)), 200),
        "auroc": (pytest.approx(roc_auc_score(truth, given)), 400),
    }
    assert all(at.low < at.value < at.high for at in figures.values())


def test_a_failing_group_is_one_finding_in_missed_cases():
    (finding,) = examined(STUDIES, TRUTH, scores(np.where(SEX == "F", 0.4, 0.1))).findings
    assert (finding.subject, finding.error, finding.verdict) == ("sex F", "missed", "breaks")
    assert finding.harm == pytest.approx(0.3)
    assert "400 per 1,000 studies with pneumonia in this group, against 100" in finding.message


def test_the_p_value_is_adjusted_for_every_slice_and_both_errors():
    result = examined(STUDIES, TRUTH, scores(np.where(SEX == "F", 0.3, 0.1)))
    alone = stats.fisher_exact([[60, 140], [20, 180]], alternative="greater").pvalue
    # Four groups and two errors share one half of the chance, and the pairs have the other.
    assert result.slices[0].p_adjusted == pytest.approx(alone * 4 * 2 * 2)
    assert result.comparisons == 16


def test_a_sure_gap_within_the_tolerance_is_only_worse():
    (finding,) = examined(STUDIES, TRUTH, scores(false=np.where(VIEW == "AP", 0.08, 0))).findings
    assert (finding.subject, finding.error, finding.verdict) == ("view AP", "false", "worse")


def test_a_failure_confined_to_a_pair_names_the_pair_alone():
    missed = np.where((SEX == "F") & (VIEW == "AP"), 0.7, 0.1)
    findings = examined(STUDIES, TRUTH, scores(missed)).findings
    assert [at.subject for at in findings] == ["sex F and view AP"]


def test_two_causes_are_two_findings():
    missed = 0.05 + 0.4 * (SEX == "F") + 0.3 * (VIEW == "AP")
    findings = examined(STUDIES, TRUTH, scores(missed)).findings
    assert [at.subject for at in findings] == ["sex F", "view AP"]


def test_neighbouring_age_bands_that_fail_are_named_together():
    ages = np.array([30.0, 50, 70, 85])[ROWS // 2 % 4]
    result = examined(cases(ROWS, age_years=ages), TRUTH, scores(np.where(ages > 65, 0.5, 0.1)))
    assert [at.subject for at in result.findings] == ["age 65 or over"]


def test_the_worst_slice_is_shown_even_when_it_could_be_chance():
    result = examined(STUDIES, TRUTH, scores(np.where(SEX == "F", 0.16, 0.1)))
    assert not result.findings
    assert (result.slices[0].description, result.slices[0].beyond_chance) == ("sex F", False)
    assert "? Could be chance" in text(result)


def test_one_patient_with_many_errors_does_not_condemn_their_group():
    wrong = (SEX == "F") & (TRUTH == 1) & (ROWS < 160)
    given = np.where(TRUTH ^ wrong, 0.9, 0.1)
    assert examined(STUDIES, TRUTH, given).findings
    assert not examined(cases(np.where(wrong, -1, ROWS), sex=SEX), TRUTH, given).findings


def test_a_subtype_of_the_positives_is_judged_on_misses_alone():
    subtype = np.where(TRUTH, np.where(SEX == "F", "viral", "bacterial"), "")
    result = examined(
        cases(ROWS, subtype=subtype), TRUTH, scores(np.where(SEX == "F", 0.4, 0.1), 0.5)
    )
    assert [(at.subject, at.error) for at in result.findings] == [("subtype viral", "missed")]
    viral = {at.metric: at.value for at in result.figures if at.group == "viral"}
    assert viral == {"sensitivity": pytest.approx(0.6), "specificity": None, "auroc": None}


@pytest.mark.parametrize("labels", [("normal", "nodule"), ("normal", "nodule", "mass")])
def test_to_miss_normal_is_a_false_flag(labels):
    given = scores(false=np.where(SEX == "F", 0.5, 0.1))
    shares = np.column_stack([1 - given, given, 0 * given])[:, : len(labels)]
    result = examined(STUDIES, np.eye(len(labels))[TRUTH], shares, card("multiclass", labels))
    assert [(at.subject, at.error) for at in result.findings] == [("sex F", "false")]


def test_a_group_that_fails_for_many_findings_is_one_finding_and_few_tables():
    names = [f"finding {letter}" for letter in "abcdef"]
    given = np.column_stack([scores(np.where(SEX == "F", 0.4 + at / 20, 0.1)) for at in range(6)])
    truth = np.tile(TRUTH[:, None], 6)
    result = examined(STUDIES, truth, given, card("multilabel", names))
    (finding,) = result.findings
    assert finding.label == "finding f"
    assert all(name in finding.message for name in names)
    assert text(result).count("Subgroups for") == 3
    assert "3 other findings" in text(result)
    assert "finding f" not in text(result, "finding a")


def test_without_labels_there_are_flag_rates_and_no_findings():
    result = examined(STUDIES, None, np.where(SEX == "F", 0.9, 0.1))
    rates = {at.group: at.value for at in result.figures if at.metric == "flag_rate"}
    assert rates == {"F": 1, "M": 0, "AP": 0.5, "PA": 0.5}
    assert not result.findings
    assert "Without labels" in text(result)


def test_too_few_labels_are_never_a_pass():
    result = examined(STUDIES, np.where(ROWS < 8, TRUTH, -1), scores())
    assert "Too few cases to tell" in text(result)


def test_a_scanner_that_flags_everything_does_not_make_another_seem_to_miss():
    scanner = np.array(["A", "B", "C"])[ROWS // 2 % 3]
    said = np.where(scanner == "C", 0.9, scores(missed=0.5))
    findings = examined(cases(ROWS, scanner=scanner), TRUTH, said).findings
    assert [(at.subject, at.error) for at in findings] == [("scanner C", "false")]
