import numpy as np
import pytest

from overread.domain.audit import Finding
from overread.domain.plan import CLEAN, Condition, Floor
from support.builders import analyse, card

TRUTH = np.repeat([1, 0], 200)
PERFECT = np.where(TRUTH, 0.9, 0.1)
NOISE = ("gaussian_noise", 0.02)


def erring(missed=0, false_flags=0):
    scores = PERFECT.copy()
    scores[:missed], scores[200 : 200 + false_flags] = 0.2, 0.8
    return scores


@pytest.mark.parametrize(
    ("scores", "verdict", "measure"),
    [
        (erring(missed=60), "breaks", "sensitivity"),
        (erring(missed=14, false_flags=21), "breaks", "specificity"),
        (erring(false_flags=20), "worse", "specificity"),
        (erring(missed=2), "holds", "sensitivity"),
    ],
)
def test_verdicts(scores, verdict, measure):
    analysis = analyse(TRUTH, PERFECT, {NOISE: scores})
    assert [(cell.verdict, cell.measure) for cell in analysis.cells] == [(verdict, measure)]
    assert analysis.verdict == verdict
    assert [finding.verdict for finding in analysis.findings][:1] == [verdict] * (
        verdict != "holds"
    )


def test_a_fall_is_judged_at_the_threshold_even_when_auroc_holds():
    analysis = analyse(TRUTH, PERFECT, {NOISE: PERFECT / 2}, metrics=["auroc"])
    shifted = Condition(shift=NOISE[0], level=NOISE[1])
    assert analysis.result(shifted, "pneumonia", "auroc").value == 1
    assert analysis.verdict == "breaks"


@pytest.mark.parametrize("cases", [slice(195, 205), slice(0, 200)], ids=["few", "one class"])
def test_too_few_cases_is_never_a_pass(cases):
    analysis = analyse(TRUTH[cases], PERFECT[cases], {NOISE: PERFECT[cases]})
    assert analysis.verdict == "inconclusive"
    assert analysis.headline.startswith("Too few cases to tell")


def test_many_failures_of_one_patient_are_one_observation():
    patients = np.r_[np.zeros(60, int), np.arange(1, 341)]
    analysis = analyse(TRUTH, PERFECT, {NOISE: erring(missed=60)}, patients=patients)
    assert analysis.verdict == "inconclusive"


def test_a_finding_names_the_mildest_break_in_the_departments_words():
    levels = {0.01: 16, 0.02: 50, 0.1: 200}
    shifted = {("gaussian_noise", level): erring(false_flags=at) for level, at in levels.items()}
    analysis = analyse(TRUTH, erring(false_flags=2), shifted)
    (finding,) = analysis.findings
    assert finding.title == "Image noise (SD 0.02): the model falsely flags pneumonia"
    assert "False flags rise from 10 to 250 per 1,000 studies without pneumonia." in finding.message
    assert "already measurably worse at SD 0.01" in finding.message
    assert "reach 1,000 at SD 0.1, a severe level" in finding.message
    assert "−24.0 points" in finding.evidence
    assert all(not at.baseline_flagged and at.shifted_flagged for at in finding.examples)


@pytest.mark.parametrize(("worse", "first"), [("miss", "rotation"), ("false_flag", "contrast")])
def test_findings_rank_by_plausibility_then_harm(worse, first):
    shifted = {
        ("vertical_flip", None): erring(missed=200),
        ("rotation", 10): erring(missed=50),
        ("contrast", 0.9): erring(false_flags=60),
    }
    analysis = analyse(TRUTH, PERFECT, shifted, worse_error=worse)
    assert [finding.shift for finding in analysis.findings][::2] == [first, "vertical_flip"]


def test_a_model_that_was_never_right_does_not_hold():
    analysis = analyse(TRUTH, 1 - PERFECT, {NOISE: 1 - PERFECT})
    assert (analysis.verdict, analysis.findings[0].shift) == ("breaks", "none")
    assert "order of the labels" in analysis.findings[0].message


def test_without_labels_losing_every_rare_flag_breaks():
    baseline = np.r_[np.full(20, 0.9), np.full(980, 0.1)]
    analysis = analyse(None, baseline, {NOISE: np.full(1000, 0.1)}, metrics=["auroc"])
    assert {row.metric: row.value for row in analysis.results if row.shift != "none"} == {
        "flag_rate": 0,
        "flip_rate": 0.02,
    }
    assert analysis.cells[0].measure == "flags_kept"
    assert analysis.verdict == "breaks"


def test_each_finding_of_a_multilabel_model_has_its_own_threshold_and_cases():
    model = card("multilabel", ("effusion", "mass", "hernia"), thresholds={"mass": 0.95})
    truth = np.stack([TRUTH, np.where(np.arange(400) < 50, -1, TRUTH), np.full(400, -1)], axis=1)
    scores = np.stack([PERFECT] * 3, axis=1)
    analysis = analyse(truth, scores, {NOISE: scores}, model=model, metrics=["auroc", "ece"])
    found = [analysis.result(CLEAN, label, "sensitivity") for label in model.labels]
    assert [(row.value, row.n) for row in found] == [(1, 200), (0, 150), (None, 0)]
    assert [cell.label for cell in analysis.cells] == ["effusion", "mass"]


def test_a_multiclass_model_is_judged_class_by_class_and_overall():
    model = card("multiclass", ("normal", "benign", "malignant"))
    truth = np.eye(3, dtype=int)[np.repeat([0, 1, 2], 100)]
    shifted = np.eye(3)[np.repeat([0, 1, 1], 100)]
    analysis = analyse(truth, truth, {NOISE: shifted}, model=model, metrics=["accuracy"])
    verdicts = {cell.label: (cell.verdict, cell.change.value) for cell in analysis.cells}
    assert verdicts == {
        "normal": ("holds", 0),
        "benign": ("breaks", -0.5),
        "malignant": ("breaks", -1),
    }
    overall = {row.metric: row.value for row in analysis.results if not row.label and row.level}
    assert overall == pytest.approx({"accuracy": 2 / 3, "flip_rate": 1 / 3})


def test_missed_cases_are_not_hidden_behind_false_flags():
    analysis = analyse(TRUTH, PERFECT, {NOISE: erring(80, 90)}, worse_error="miss")
    effects = [finding.title.split(": ")[1] for finding in analysis.findings]
    assert effects == ["the model misses pneumonia", "the model falsely flags pneumonia"]
    assert analysis.cells[0].measure == "sensitivity"


def test_missing_all_of_a_rare_finding_breaks_however_many_tests_there_are():
    cases = slice(190, 400)
    shifted = {("rotation", degrees): PERFECT[cases] for degrees in range(1, 30)}
    analysis = analyse(TRUTH[cases], PERFECT[cases], shifted | {NOISE: erring(missed=200)[cases]})
    assert analysis.verdict == "breaks"
    assert "but the whole interval is beyond the limit" in analysis.findings[0].evidence


def test_a_large_fall_in_doubt_is_not_hidden_behind_a_small_certain_one():
    cases = slice(190, 400)
    analysis = analyse(TRUTH[cases], PERFECT[cases], {NOISE: erring(194, 15)[cases]})
    assert (
        analysis.headline
        == "Measurably worse under image noise; too few cases to tell in 1 of 1 test"
    )
    assert "gave 4 more missed cases in 10 studies" in analysis.summary


@pytest.mark.parametrize(("modality", "everyday"), [("radiograph", False), ("histology", True)])
def test_a_flip_is_everyday_only_where_there_is_no_up(modality, everyday):
    baseline, flipped = (np.stack([1 - at, at], axis=1) for at in (PERFECT, erring(missed=90)))
    shifted = {("vertical_flip", None): flipped}
    analysis = analyse(TRUTH, baseline, shifted, model=card(modality=modality))
    assert analysis.findings[0].plausible == everyday


def test_to_miss_normal_is_to_raise_a_false_flag():
    model = card("multiclass", ("normal", "benign", "malignant"))
    truth = np.eye(3, dtype=int)[np.repeat([0, 1, 2], 100)]
    shifted = np.eye(3)[np.repeat([0, 2, 1, 2], [50, 50, 100, 100])]
    analysis = analyse(truth, truth, {NOISE: shifted}, model=model)
    assert [finding.message.split(".")[0] for finding in analysis.findings] == [
        "False flags rise from 0 to 500 per 1,000 studies without a finding",
        "False flags rise from 0 to 250 per 1,000 studies without malignant",
    ]


def test_a_breaking_point_is_the_mildest_failing_level_in_each_direction():
    levels = {0.9: 0, 1.1: 0, 0.75: 40, 1.25: 0, 0.5: 200, 1.5: 0}
    shifted = {("brightness", level): erring(missed=at) for level, at in levels.items()}
    darker, lighter = analyse(TRUTH, PERFECT, shifted).breaking_points
    assert (darker.verdict, darker.level, darker.last_held) == ("breaks", 0.75, 0.9)
    assert (darker.plausible, darker.error) == (True, "missed")
    assert darker.extra_per_thousand.value == pytest.approx(200)
    # The Jeffreys interval of 40 in 200 is 14.9% to 26.0%.
    assert darker.extra_per_thousand.low == pytest.approx(149, abs=8)
    assert (lighter.verdict, lighter.level, lighter.plausible) == ("holds", 1.5, False)


def test_a_level_measured_at_another_site_counts_as_met_in_practice():
    shifted = {("zoom_in", level): erring(missed=90) for level in (0.7, 0.5)}
    observed = [Condition(shift="zoom_in", level=0.65)]
    analysis = analyse(TRUTH, PERFECT, shifted, observed=observed)
    assert [cell.plausible for cell in analysis.cells] == [True, False]


def test_a_failure_on_real_images_leads_and_a_caution_is_no_verdict():
    words = {"label": "pneumonia", "title": "", "message": "", "evidence": ""}
    caution = Finding(kind="data", verdict="caution", **words)
    subgroups = [Finding(kind="subgroup", verdict="breaks", harm=at, **words) for at in (0.2, 0.3)]
    shifted = {NOISE: erring(missed=200), ("vertical_flip", None): erring(missed=200)}
    analysis = analyse(TRUTH, PERFECT, shifted, others=[caution, *subgroups])
    ranks = [(at.kind, at.harm) for at in analysis.findings]
    assert ranks == [("subgroup", 0.3), ("shift", 1), ("subgroup", 0.2), ("data", 0), ("shift", 1)]
    assert analysis.headline.startswith("Does worse in a subgroup; breaks under")
    assert analyse(TRUTH, PERFECT, {NOISE: PERFECT}, others=[caution]).verdict == "holds"


def test_a_baseline_below_the_requirement_is_not_blamed_on_a_shift():
    floors = [Floor(measure="sensitivity", bar=0.95)]
    analysis = analyse(TRUTH, erring(missed=30), {NOISE: erring(missed=30)}, floors=floors)
    assert analysis.headline.startswith("Falls short of the requirement")
    assert [cell.verdict for cell in analysis.cells] == ["holds"]
