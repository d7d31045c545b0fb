"""With scripted replies. The real model plans in `whole/test_offline.py`."""

import math
from typing import get_args

import pytest

from overread.audit.llm_planner import plan_with_model
from overread.audit.plan_checks import settle
from overread.audit.reason_checks import is_sound_reason
from overread.domain import catalogue
from overread.domain.plan import Brief
from overread.language.errors import LanguageModelUnavailable, UnusableReply
from overread_models.card import Modality
from support.language import ScriptedModel

EMERGENCY = "paediatric emergency department, mobile units, a miss is worse than a false flag"


def plan(context, model, modality="radiograph", **facts):
    *progress, made = plan_with_model(Brief(context=context, modality=modality, **facts), model)
    fractions = [fraction for _, fraction in progress]
    assert fractions == sorted(fractions)
    assert 0 <= fractions[0] < fractions[-1] <= 1
    assert made.planner == "llm"
    assert model.name in made.planner_note
    assert settle(made, labelled=facts.get("labelled", True)) == made
    assert 10 <= len(made.shifts) <= 12
    assert sum(len(choice.levels) for choice in made.shifts) >= 24
    return made, {choice.name: choice for choice in made.shifts + made.metrics}


@pytest.mark.parametrize("modality", get_args(Modality))
def test_an_empty_description_is_planned_from_what_suits_the_modality(modality):
    model = ScriptedModel()
    plan("", model, modality, colour=False)
    offered = [catalogue.shift(name) for name in model.offered["shift"]]
    assert all(modality in shift.modalities and not shift.needs_colour for shift in offered)


def test_the_models_answers_decide_the_plan():
    _, unsure = plan("wheeled kit", ScriptedModel())
    answers = {
        ("topic", "wheeled"): "portable equipment",
        ("shift", "wheeled"): "elastic",
        ("metric", "prevalence"): "mcc",
    }
    _, sure = plan("wheeled kit", ScriptedModel(answers))
    chosen = {"elastic", "lines_and_leads", "mobile_film", "mcc"}
    assert not chosen & unsure.keys()
    assert {sure[name].chosen_by for name in chosen} == {"llm"}
    for name in ("lines_and_leads", "mobile_film"):
        assert sure[name].reason.startswith("Inferred by the language model from “wheeled")
        assert sure[name].reason_by == "rules"


def test_what_the_model_leaves_out_is_added_in_the_name_of_the_rules():
    _, chosen = plan("mobile units", ScriptedModel({("shift", "mobile units"): "perspective"}))
    assert chosen["perspective"].chosen_by == "llm"
    assert {chosen[name].chosen_by for name in ("scatter", "mobile_film", "auroc")} == {"rules"}


def test_a_denied_circumstance_stays_out_whatever_the_model_says():
    model = ScriptedModel(
        {("topic", "mobile"): "portable equipment", ("topic", "adults"): "portable equipment"}
    )
    made, _ = plan("adults, no mobile units", model)
    assert not any("Inferred" in choice.reason for choice in made.shifts)


def test_the_model_reads_a_preference_that_the_rules_cannot():
    made, chosen = plan("no crying wolf", ScriptedModel({("wish", "wolf"): "avoid false alarms"}))
    assert made.worse_error == "false_flag"
    assert (chosen["f_beta"].parameters, chosen["f_beta"].chosen_by) == ({"beta": 0.5}, "llm")


def test_an_explicit_statement_overrules_the_model():
    made, chosen = plan(EMERGENCY, ScriptedModel({("wish", "a miss"): "avoid false alarms"}))
    assert made.worse_error == "miss"
    assert "overruled" in made.planner_note
    assert chosen["npv"].chosen_by == chosen["f_beta"].chosen_by == "rules"


def test_only_a_sound_reason_is_printed_as_the_models():
    sound = "With mobile units, patients often lie askew."
    answers = {("reason", "askew"): sound, ("reason", "veils"): "Mobile units cure 9 in 10."}
    _, chosen = plan("mobile units", ScriptedModel(answers))
    assert (chosen["rotation"].reason, chosen["rotation"].reason_by) == (sound, "llm")
    assert chosen["scatter"].reason_by == "rules"
    assert "cure" not in chosen["scatter"].reason


@pytest.mark.parametrize(
    "reason",
    [
        "In trauma bays, 30% of acutely ill patients often cannot keep still.",
        "In trauma bays, acutely ill patients often can keep still.",
        "In trauma bays, no acutely ill patients often cannot keep still.",
        "In trauma bays, acutely ill patients often cannot keep still, which is ideal.",
        "In trauma bays, in trauma bays, acutely ill patients often cannot keep still.",
        "In trauma bays, still patients cannot keep acutely ill.",
        "In trauma bays, acutely ill patients often cannot keep",
        "In trauma bays, the image is darker.",
        "Acutely ill patients often cannot keep still.",
        "",
    ],
)
def test_a_reason_that_strays_from_its_fact_or_only_copies_it_is_rejected(reason):
    fact = "Acutely ill patients often cannot keep still."
    assert is_sound_reason(f"In trauma bays, {fact.lower()}", fact, "trauma bays")
    assert not is_sound_reason(reason, fact, "trauma bays")


def test_a_long_description_is_shortened_for_the_model_but_not_for_the_rules():
    made, _ = plan("We read films. " * 2000 + "False flags are worse than misses.", ScriptedModel())
    assert "shortened" in made.planner_note
    assert made.worse_error == "false_flag"


def test_without_labels_no_metric_needs_them():
    made, _ = plan(EMERGENCY, ScriptedModel(), labelled=False)
    assert {choice.name for choice in made.metrics} == {"flag_rate", "flip_rate"}


def test_some_unusable_replies_are_counted_in_the_note():
    made, _ = plan("", ScriptedModel({("metric", "Need"): "luck"}))
    assert "1 of its replies could not be used" in made.planner_note


class Broken(ScriptedModel):
    def weigh(self, messages, field, choice):
        raise UnusableReply("its weights give no numbers")


class Indifferent(ScriptedModel):
    def weigh(self, messages, field, choice):
        return dict.fromkeys(choice.options, -math.log(len(choice.options)))


@pytest.mark.parametrize(("model", "cause"), [(Broken, "no numbers"), (Indifferent, "no shift")])
def test_a_model_that_chooses_nothing_is_not_credited_with_a_plan(model, cause):
    with pytest.raises(LanguageModelUnavailable, match=f"no usable plan.*{cause}"):
        plan(EMERGENCY, model())
