"""What an observation leads to. Only typed results decide it, never any text in them."""

import re
from typing import Any

from overread.domain import catalogue
from overread.domain.audit_run import Audit
from overread.domain.conversation import Task
from overread.domain.decline import Decline
from overread.domain.explanation import Explanation
from overread.domain.plan import CLEAN
from overread.domain.record import Record
from overread.domain.repair import Repair
from overread.domain.wording import join, label_text
from overread.metrics.estimates import is_below
from overread.operations.assisting.underway import Underway
from overread.operations.explaining.locating import Findings
from overread.operations.learning.marks import marks_of
from overread.operations.selection import select
from overread_models.card import means_no_finding


def follow(turn: Underway, task: Task, result: Record) -> None:
    if isinstance(result, Decline):
        turn.remember(declined=result.verdict == "declined")
    elif isinstance(result, Audit) and task.then == "before":
        turn.remember(baseline=result.run)
    elif isinstance(result, Audit) and task.then == "after" and turn.memory.baseline:
        _compare(turn, turn.context.workspace.runs.audit(turn.memory.baseline), result)
    elif isinstance(result, Repair):
        _after_a_repair(turn, task, result)
    elif isinstance(result, Findings) and task.then == "edit":
        _edit(turn, task, result)
    elif isinstance(result, Explanation) and task.then == "widen" and not result.cases[0].chosen:
        wider = {name: at for name, at in task.arguments.items() if name != "region"}
        why = "No edit of that side alone was credible, so I will allow all of the anatomy."
        turn.do_next(Task(skill="explain", text="", arguments=wider, why=why))


def late_arguments(turn: Underway, task: Task) -> dict[str, Any]:
    """A candidate is audited only on patients whom it did not learn from."""
    workspace, arguments = turn.context.workspace, task.arguments
    if task.then != "unseen":
        return {}
    learnt = workspace.tools.learnt(workspace.tools.get(arguments["model"]))
    marks, cases = learnt.fit | learnt.select, select(workspace, arguments["data"], None).cases
    return {"only": [at.file for at in cases if marks.isdisjoint(marks_of(at))], "for_gate": True}


def _compare(turn: Underway, before: Audit, after: Audit) -> None:
    """Intervals that do not overlap are a stricter test than that of their difference."""
    if not (before.labelled and after.labelled):
        turn.remember(declined=False)
        turn.say("Only labelled cases can show a decline, and one of these data sets has none.")
        return
    pairs = {
        f"{catalogue.metric(row.metric).title} for {label_text(row.label)}": (earlier, row)
        for row in after.results
        if row.label and row.metric in (*after.main_metrics, "auroc")
        if (earlier := before.result(CLEAN, row.label, row.metric))
    }
    fallen = [name for name, (earlier, now) in pairs.items() if is_below(now, earlier)]
    turn.remember(declined=bool(fallen))
    turn.say(
        f"It has declined. The whole interval lies below the earlier one in: {join(fallen)}."
        if fallen
        else "No interval lies wholly below the earlier one, so no decline is shown. That does "
        "not rule one out.",
        after.run,
    )
    if fallen and before.data.split is None:
        turn.say(
            f"{before.data.name} has no test split. If the model learnt from it, the earlier "
            "figures flatter it, and the decline is overstated."
        )


def _after_a_repair(turn: Underway, task: Task, repair: Repair) -> None:
    has_weights = repair.candidate_model is not None
    turn.attend_to(candidate=repair.candidate, model=repair.candidate if has_weights else None)
    if task.then != "test_again":
        return
    out = turn.world().free_path(f"overread-change-record-{repair.run}", ".pdf")
    why = "Last, the change record, with the gate's figures."
    turn.do_next(
        Task(skill="report", text="", arguments={"run": repair.run, "out": str(out)}, why=why)
    )
    if has_weights:
        data = task.arguments.get("new_data") or task.arguments["data"]
        arguments = {"model": repair.candidate, "data": data, "no_probes": True}
        why = "I will audit the candidate, on patients whom it did not learn from."
        turn.do_next(
            Task(skill="audit", text="", arguments=arguments, why=why, then="unseen", may_fail=True)
        )


def _edit(turn: Underway, task: Task, found: Findings) -> None:
    flagged = [at for at in found.findings if at.flagged and not means_no_finding(at.label)]
    if not flagged:
        turn.say("The model flags nothing here, so there is no finding to edit away.")
        return
    target = max(flagged, key=lambda at: at.score - (at.threshold or 0))
    sides = [re.fullmatch(r"(right|left) \w+ zone", place.where) for place in target.places]
    named = {side[1] if side else "" for side in sides}
    region = {"region": f"{named.pop()} lung"} if len(named) == 1 and all(named) else {}
    where = f" in the {region['region']}" if region else ""
    turn.do_next(
        Task(
            skill="explain",
            text="",
            arguments=task.arguments | {"label": target.label} | region,
            why=f"It flags {label_text(target.label)}{where}, so I will edit that away.",
            then="widen" if region else None,
        )
    )
