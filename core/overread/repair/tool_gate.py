"""The gate for a tool without weights."""

from collections.abc import Iterator
from dataclasses import dataclass

from overread.domain.gate import Change, Gate, GateCriteria
from overread.domain.gate_wording import movement
from overread.domain.repair import Trial
from overread.domain.strata import FACTOR_TITLES, NOT_STATED
from overread.domain.subgroups import FEWEST_PATIENTS, group_text
from overread.domain.training import Population
from overread.repair import gate_checks as checks
from overread.repair.gate_checks import Checked
from overread.repair.gate_places import Place, places_of
from overread.repair.gate_verdict import conclude
from overread.repair.tool_cases import FACTORS, ToolCases
from overread.repair.tool_changes import Weighing

_NO_AUDIT = "An audit scores changed images, which needs the model's weights."
_SAME_SCORES = "A new threshold leaves the scores, and so their calibration, as they are."
_NO_LONGER_MET = "such studies no longer arrive"


@dataclass(frozen=True, eq=False)
class ToolTest:
    population: Population
    data: str
    cases: ToolCases


def judge_proposal(
    trial: Trial, tests: list[ToolTest], old_gone: str | None, criteria: GateCriteria, seed: int
) -> Gate:
    """The new cases come first. `old_gone` says why a loss on the old ones does not count."""
    changes: list[Change] = []
    groups: list[Place] = []
    for test in tests:
        weighing, where = Weighing(test.cases, trial.thresholds, seed), (test.population, test.data)
        decisions = weighing.changes(weighing.decisions(), *where)
        changes += decisions
        changes += weighing.changes(weighing.calibration(trial.calibration), *where)
        if test.population == "new" or not old_gone:
            groups += _groups(weighing, test, places_of(decisions)[0])
    counted = [at for at in changes if at.population == "new" or not old_gone]
    forgetting = checks.forgetting_check(changes, criteria)
    checked = (
        checks.gain_check(changes, criteria),
        _waived(forgetting, changes, old_gone) if old_gone else forgetting,
        checks.subgroup_check(groups, criteria),
        checks.calibration_check(counted, criteria)
        if trial.calibration
        else checks.not_checked("calibration", _SAME_SCORES),
        checks.not_checked("audit", _NO_AUDIT),
    )
    return conclude(checked, changes, criteria)


def _waived(forgetting: Checked, changes: list[Change], why: str) -> Checked:
    """What was lost is still shown, for the day on which the change is undone."""
    text = f"Forgetting does not count, since {why}."
    if old := next((at for at in changes if at.population == "old"), None):
        text += f" On the old cases, balanced accuracy would go {movement(old)}."
    setbacks = [
        at.model_copy(update={"fails": False, "excuse": _NO_LONGER_MET * at.shown})
        for at in forgetting.setbacks
    ]
    return Checked(checks.not_checked("forgetting", text).check, setbacks)


def _groups(weighing: Weighing, test: ToolTest, whole: Place) -> Iterator[Place]:
    for factor in FACTORS:
        column = getattr(test.cases, factor)
        for group in column.used():
            among = column.equals(group)
            few = len(test.cases.patient[among].used()) < FEWEST_PATIENTS
            if not (few or group == NOT_STATED or among.all()):
                changes = weighing.changes(weighing.decisions(among), test.population, test.data)
                named = group_text(FACTOR_TITLES[factor].lower(), group)
                yield Place(f"{whole.subject} with {named}", tuple(changes), whole=whole)
