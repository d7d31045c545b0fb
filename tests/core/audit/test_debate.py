import pytest

from overread.audit.debate import MOST_ROUNDS, debated
from overread.audit.rule_planner import plan_by_rules
from overread.audit.stated_levels import stated_levels
from overread.domain import catalogue
from overread.domain.plan import Brief
from support.language import ScriptedModel


def debate(context, model=None, modality="radiograph", **facts):
    """Over a proposal that ignores the description."""
    brief = Brief(context=context, modality=modality, **facts)
    return debated(plan_by_rules(Brief(modality=modality, prevalence=0.5), ""), brief, model, None)


def test_the_critic_mends_a_proposal_that_ignores_the_description_and_the_data():
    plan = debate(
        "Ventilated patients. A miss is nine times worse than a false flag.", prevalence=0.02
    )
    metrics = {each.name: each.parameters for each in plan.metrics}
    assert "lines_and_leads" in [each.name for each in plan.shifts]
    assert (metrics["f_beta"], metrics["expected_cost"]) == ({"beta": 3}, {"miss_cost": 9})
    assert "accuracy" not in metrics
    assert {each.speaker for each in plan.debate} == {"proposer", "critic", "mediator"}


def test_a_crowded_description_keeps_to_the_limits():
    text = (
        "Portable films of obese, restless children in intensive care, from several vendors and "
        "old equipment, at a low dose, digitised, and sent by teleradiology. Colours vary."
    )
    plan = debate(text)
    assert len(plan.shifts) == 12
    assert max(each.round for each in plan.debate) == MOST_ROUNDS
    assert all("radiograph" in catalogue.shift(each.name).modalities for each in plan.shifts)
    assert not any(catalogue.shift(each.name).needs_colour for each in plan.shifts)


def test_what_is_denied_is_not_raised():
    assert "collimation" not in [each.name for each in debate("There are no mobile units.").shifts]


def test_the_mediator_can_go_against_the_critic():
    text = "Anyone whom it clears goes home."
    assert debate(text).worse_error == "miss"

    class Sure(ScriptedModel):
        def weigh(self, messages, field, choice):
            return {at: 0.0 if at == "not said" else -50.0 for at in choice.options}

    assert debate(text, Sure()).worse_error == "equal"


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("tilted by up to 22 degrees, and JPEG at quality 55", {"rotation": 22, "jpeg": 55}),
        ("a third of the usual dose, in 4 mm slices", {"low_dose": 0.33, "slice_thickness": 4}),
        ("rooms at 22 degrees, and JPEG quality 400", {}),
    ],
)
def test_levels_are_read_from_the_description(text, levels):
    assert stated_levels(text) == levels


def test_a_stated_level_is_tested():
    plan = debate("Patients lie tilted by up to 22 degrees.")
    assert 22 in next(each.levels for each in plan.shifts if each.name == "rotation")
