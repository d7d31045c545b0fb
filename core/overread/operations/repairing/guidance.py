"""The audit that guides a repair, and the policy that follows from it."""

from dataclasses import replace

from overread.audit.rule_planner import plan_by_rules
from overread.domain.audit_run import Audit
from overread.domain.errors import InputError
from overread.domain.tools import ModelVersion
from overread.operations.auditing import RunAudit, audit
from overread.operations.learning.cohort import Cohorts
from overread.operations.operation import Context
from overread.operations.planning import describe
from overread.operations.repairing.requests import RunRepair


def given_audit(context: Context, request: RunRepair, model: ModelVersion) -> Audit | None:
    if request.from_audit is None:
        return None
    guide = context.workspace.runs.audit(request.from_audit)
    if guide.model.sha256 != model.sha256:
        raise InputError(
            f"The audit {guide.run} is of other weights: version {guide.model.version} of "
            f"'{guide.model.name}'. Audit '{request.model}' first, or leave --from-audit out."
        )
    return guide


def own_audit(context: Context, request: RunRepair, old: Cohorts) -> Audit:
    """On the selection cases, and planned by the rules so that a resumed job finds the same."""
    assert request.model
    brief = describe("", old.select.card, old.select.selection, old.select.reference)
    asked = RunAudit(
        model=request.model,
        data=old.select.part.data,
        split=old.select.part.split,
        only=tuple(case.file for case in old.select.selection.cases),
        plan=plan_by_rules(brief, "The audit was made to guide a repair."),
        label_column=request.label_column,
        no_probes=True,
        device=request.device,
    )
    return context.run(audit, asked)


def untouched_by(guide: Audit, cohorts: Cohorts) -> Cohorts:
    """An audit that chose the policy has had a say, so its split is no test if there is another."""
    if guide.data.name != cohorts.fit.part.data:
        return cohorts
    seen = (guide.data.split or "").casefold()
    touched = [
        test
        for test in cohorts.tests
        if not seen or seen == (test.part.split or cohorts.fit.part.split or "").casefold()
    ]
    if not touched:
        return cohorts
    if rest := tuple(test for test in cohorts.tests if test not in touched):
        note = f"The split '{guide.data.split}' guided the repair, so it is not among the tests."
        return replace(cohorts, tests=rest, notes=(*cohorts.notes, note))
    note = (
        "The guiding audit saw the test patients. No weight was fitted to them, but they helped "
        "to choose the shifts, which flatters the gain a little. For a clean test, leave "
        "--from-audit out, or audit the split 'val' alone."
    )
    return replace(cohorts, notes=(*cohorts.notes, note))
