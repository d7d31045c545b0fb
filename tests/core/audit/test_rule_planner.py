import re
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from overread.audit.error_costs import read_error_costs
from overread.audit.plan_checks import settle
from overread.audit.reading import read_brief
from overread.audit.rule_planner import plan_by_rules
from overread.audit.rules import selection_rules
from overread.domain import catalogue
from overread.domain.plan import Brief
from overread_models.card import Modality

EMERGENCY = "paediatric emergency department, mobile units, a miss is worse than a false flag"
COLOUR_SHIFTS = {"hue", "saturation", "grayscale", "color_jitter", "stain", "color_temperature"}
MULTI_LABEL = {"subset_accuracy", "hamming_loss", "jaccard"}


def plan(context="", **facts):
    return plan_by_rules(Brief(context=context, **facts), "No language model is installed.")


def names(choices):
    return {choice.name for choice in choices}


def parameters(made):
    return {choice.name: choice.parameters for choice in made.metrics}


def test_a_childrens_emergency_department():
    made = plan(EMERGENCY, modality="radiograph")
    assert {"rotation", "gaussian_noise", "motion_blur", "zoom_in", "contrast"} <= names(
        made.shifts
    )
    assert {"sensitivity", "specificity", "auroc", "npv"} <= names(made.metrics)
    assert parameters(made)["f_beta"] == {"beta": 2}
    assert (made.planner, made.planner_note) == ("rules", "No language model is installed.")
    assert {(c.chosen_by, c.reason_by) for c in made.shifts + made.metrics} == {("rules", "rules")}


@pytest.mark.parametrize(
    ("modality", "context", "shifts", "scenarios"),
    [
        ("radiograph", "mobile", "rotation collimation scatter lines_and_leads", "mobile_film"),
        ("radiograph", "ICU", "lines_and_leads scatter", "mobile_icu"),
        ("radiograph", "vendors, lossy, ICU", "local_contrast", "other_vendor teleradiology_copy"),
        ("radiograph", "no mobile units", "", ""),
        ("dermatology", "by phone", "brightness zoom_in color_temperature", "skin_phone_photo"),
        ("ct", "low-dose, thick slices", "low_dose slice_thickness", "low_dose_ct"),
        ("ct", "portable scanner", "rotation", ""),
        ("mr", "restless children", "kspace_motion ghosting", "restless_mr"),
        ("ultrasound", "handheld probes", "speckle", "handheld_ultrasound"),
        ("histology", "from other laboratories", "stain", "other_laboratory"),
    ],
)
def test_circumstances_bring_their_clinical_shifts(modality, context, shifts, scenarios):
    planned = names(plan(context, modality=modality).shifts)
    assert set(shifts.split()) <= planned
    assert planned & catalogue.scenarios().keys() == set(scenarios.split())


@pytest.mark.parametrize("modality", get_args(Modality))
def test_the_general_plan_leads_with_every_main_family(modality):
    leading = names(plan(modality=modality).shifts[:6])
    for family in (
        {"gaussian_noise", "rician_noise"},
        {"gaussian_blur", "defocus"},
        {"brightness", "window_level"},
        {"zoom_in"},
        {"rotation"},
        {"burned_in_text", "erasing", "hair"},
    ):
        assert family & leading


@pytest.mark.parametrize(
    ("context", "worse", "miss_cost"),
    [
        ("a miss is worse than a false flag", "miss", None),
        ("A false flag is worse than a miss.", "false_flag", None),
        ("a miss is not as bad as a false flag", "false_flag", None),
        ("false positives are less harmful than false negatives", "miss", None),
        ("a miss is less acceptable than a false alarm", "miss", None),
        ("we would rather have a false alarm than a miss", "miss", None),
        ("we prefer false positives to missed cases", "miss", None),
        ("better to miss a case than to overcall", "false_flag", None),
        ("we accept false flags to avoid misses", "miss", None),
        ("we would rather avoid false flags than misses", "false_flag", None),
        ("avoiding misses matters more than avoiding false flags", "miss", None),
        ("we prefer sensitivity over specificity", "miss", None),
        ("high specificity is essential", "false_flag", None),
        ("Misses are costly and positives are rare", "miss", None),
        ("we can’t afford to miss a bleed", "miss", None),
        ("we must not miss cancers", "miss", None),
        ("false alarms are acceptable, but misses are not acceptable", "miss", None),
        ("false alarms are not a concern", "miss", None),
        ("too many false alarms", "false_flag", None),
        ("misses and false flags are equally bad", "equal", None),
        ("a miss is no worse than a false flag", "equal", None),
        ("a miss is as bad as a false flag", "equal", None),
        ("False positives are a smaller problem than misses", "miss", None),
        ("false flags have a lower cost than misses", "miss", None),
        ("we had 40 misses against 10 false flags, a miss is worse", "miss", None),
        ("a false flag is half as bad as a miss", "miss", None),
        ("a miss is nowhere near as bad as a false flag", "false_flag", None),
        ("a miss is 10 times worse than a false flag", "miss", 10),
        ("a false flag is twice as costly as a miss", "false_flag", 0.5),
        ("a miss costs 2.5x as much as a false positive", "miss", 2.5),
        ("one miss is worth five false alarms", "miss", 5),
        ("a miss costs £5,000 and a false flag £50", "miss", 100),
    ],
)
def test_which_error_is_worse(context, worse, miss_cost):
    costs = read_error_costs(context)
    assert (costs.worse, costs.miss_cost) == (worse, miss_cost)


@pytest.mark.parametrize(
    "context",
    [
        "missing labels are a problem",
        "report sensitivity and specificity",
        "Misses are costly. False flags are costly.",
    ],
)
def test_no_preference_is_invented(context):
    assert read_error_costs(context) is None


def test_stated_costs_become_parameters():
    made = parameters(plan("a miss is nine times worse than a false flag"))
    assert made["f_beta"] == {"beta": 3}
    assert made["expected_cost"] == made["net_benefit"] == {"miss_cost": 9}
    reverse = parameters(plan("a false flag is worse than a miss"))
    assert reverse["f_beta"] == {"beta": 0.5}
    assert "ppv" in reverse
    assert "npv" not in reverse


@pytest.mark.parametrize(
    ("context", "stated"),
    [
        ("pediatric ER", ["children", "emergency"]),
        ("no mobile units", []),
        ("children, no mobile units", ["children"]),
        ("no children or mobile units", []),
        ("no children, trauma or portable films", []),
        ("no children and mobile units", ["mobile_unit"]),
        ("not children but trauma", ["emergency"]),
        ("mobile units are not used", []),
        ("not only children", ["children"]),
        ("we must not miss trauma", ["emergency"]),
        ("non-emergency work", []),
        ("films shot on a mobile phone", ["phone"]),
        ("digitized and digitised", ["digitised"]),
    ],
)
def test_circumstances_are_read_with_their_denials(context, stated):
    assert list(read_brief(Brief(context=context, modality="radiograph")).stated) == stated


def test_the_modality_is_inferred_only_when_unknown():
    assert "skin_phone_photo" in names(plan("Teledermatology, phone photos").shifts)
    assert read_brief(Brief(context="MRI, not CT")).modality == "mr"
    assert read_brief(Brief(context="no CT; Mr Smith's x-rays")).modality == "radiograph"
    assert read_brief(Brief(context="MRI", modality="ct")).modality == "ct"


def test_metrics_follow_the_data():
    assert "accuracy" in names(plan(prevalence=0.45).metrics)
    for rare in (plan(prevalence=0.05), plan("positives are rare", prevalence=0.5)):
        assert names(rare.metrics) & {"accuracy", "average_precision"} == {"average_precision"}
    assert {"ece", "root_brier"} <= names(plan("scores are shown as probabilities").metrics)
    assert "weighted_kappa" in names(plan("Gleason grades", task="multiclass").metrics)
    for findings, wanted in ((("a", "b"), MULTI_LABEL), (("a",), set())):
        assert names(plan(task="multilabel", findings=findings).metrics) & MULTI_LABEL == wanted
    assert not names(plan(task="multiclass", findings=("a", "b")).metrics) & MULTI_LABEL
    assert "weighted_kappa" not in names(plan("Gleason grades").metrics)
    assert names(plan(EMERGENCY, labelled=False).metrics) == {"flag_rate", "flip_rate"}


FRAGMENTS = [
    *[topic.label for topic in selection_rules().circumstances.values()],
    *["a miss", "false flags", "0 times", "1e9", "9" * 400, "worse than", "no", "costs £0", ","],
    *["mirrored", "phone photos", "stain", "vendors", "times"],
]


@settings(max_examples=150, deadline=None)
@given(
    words=st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=12),
    modality=st.sampled_from(get_args(Modality)),
    colour=st.sampled_from([None, False, True]),
)
def test_any_description_gives_a_whole_plan(words, modality, colour):
    made = plan(" ".join(words), modality=modality, colour=colour)
    assert settle(made, labelled=True) == made
    assert 10 <= len(made.shifts) <= 12
    assert sum(len(choice.levels) for choice in made.shifts) >= 24
    assert all(choice.reason for choice in made.shifts + made.metrics)
    if modality != "other":
        assert all(modality in catalogue.shift(choice.name).modalities for choice in made.shifts)
    if colour is False:
        assert not names(made.shifts) & COLOUR_SHIFTS


def test_the_rules_name_only_what_exists():
    rules = selection_rules()
    assert set(rules.modalities) == set(get_args(Modality))
    for name, modality in rules.modalities.items():
        assert all(name in catalogue.shift(shift).modalities for shift in modality.general)
    for circumstance in rules.circumstances.values():
        assert circumstance.shifts.keys() <= catalogue.shifts().keys()
        assert set(circumstance.scenarios) <= catalogue.scenarios().keys()
        assert set(circumstance.modalities) <= rules.modalities.keys()
        assert all(re.compile(word).search("") is None for word in circumstance.words)
    for rule in rules.metric_rules.values():
        assert (rule.metrics | rule.optional).keys() <= catalogue.metrics().keys()
