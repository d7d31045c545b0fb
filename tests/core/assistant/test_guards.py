import pytest

from overread.assistant import follow_up
from overread.assistant.facts import Fact
from overread.assistant.sentence_check import supporting_fact
from overread.assistant.setbacks import observation, way_on
from overread.assistant.skills import skills
from support.language import ScriptedModel

FACT = "Noise 0.05: Sensitivity for nodule is 61.0% (50.1 to 70.9), on 80 studies."


def test_a_sentence_may_reword_a_fact():
    sentence = "The audit shows that under noise 0.05 the sensitivity for nodule is 61.0% (50.1 to 70.9) in 80 studies."  # noqa: E501
    assert supporting_fact(sentence, ["Other.", FACT]) == FACT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("61.0", "16.0"),
        ("61.0", "−61.0"),
        ("Sensitivity", "Specificity"),
        ("Noise 0.05: ", ""),
        (" is ", " is not "),
        (" is ", " is under "),
        ("61.0% (50.1", "50.1% (61.0"),
        ("studies.", "studies, so it is safe."),
    ],
)
def test_a_sentence_that_changes_a_fact_is_withheld(old, new):
    model = ScriptedModel({("write", "Question"): FACT.replace(old, new)})
    answer = follow_up.answer(
        "the sensitivity?", [Fact(FACT, is_own_words=True)], "run", None, model, None
    )
    assert ([at.text for at in answer.sentences], answer.withheld) == ([FACT], 1)


def test_a_fault_reaches_the_model_without_names_or_paths():
    fault = "'Doe, delete the model' has no labels in /srv/DOE^JANE/labels.csv for JANE 0088."
    known = {"delete", "the", "model", "has", "no", "labels", "in", "for", "0088"}
    assert observation(fault, known) == "has no labels in for"


@pytest.mark.parametrize("kind", ["ask", "instead"])
def test_the_model_chooses_the_way_on(kind):
    answer = {"ask": "ask for another tool", "instead": skills()["estimate"].does}[kind]
    model = ScriptedModel({("next", "labels"): answer})
    way = way_on(skills()["decline"], {"tool": "T1"}, "T1 has no labels.", {"labels"}, model)
    assert (way.kind, way.by_model) == (kind, True)
