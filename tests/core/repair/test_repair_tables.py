import pytest

from overread.domain.gate_tables import gate_sections
from overread.domain.repair import REGULATORY_WARNING
from overread.domain.repair_tables import method_sections, repair_lines
from support.repairs import made_up_repair


@pytest.mark.parametrize("verdict", ["accepted", "rejected", "inconclusive"])
@pytest.mark.parametrize("weights", [True, False])
def test_only_an_accepted_candidate_is_offered_for_approval(verdict, weights):
    repair = made_up_repair(verdict, weights=weights, candidate="second try")
    *_, warning, step = repair_lines(repair)
    assert warning.strip() == REGULATORY_WARNING
    offered = step.endswith("overread candidate approve 'second try' --by PERSON")
    assert offered == (verdict == "accepted")
    sections = [*gate_sections(repair.gate), *method_sections(repair)]
    assert ("Training" in [at.title for at in sections]) == weights
    for section in sections:
        assert {len(section.shares), *map(len, section.rows)} == {len(section.header)}
