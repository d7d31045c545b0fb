"""Repairing a tool that is known only by its results: a proposal to put to its vendor."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from overread.domain.decline import Decline
from overread.domain.errors import InputError
from overread.domain.repair import REMEDIES, Repair
from overread.domain.wording import capitalised, count, join
from overread.operations.declining.labelling import AddLabels, add_labels, refusal_lines
from overread.operations.operation import Context
from overread.operations.repairing.requests import FOR_A_TOOL, RunRepair
from overread.operations.reports import ReportOptions
from overread.operations.score_recipes import scoring_versions
from overread.operations.tool_results import tool_results

if TYPE_CHECKING:
    from overread.operations.repairing.without_weights_cases import Parted
    from overread.operations.repairing.without_weights_scope import Scope

_SHARED = ("model", "tool", "name", "remedy", "label_column", "seed", "most_forgetting", "margin")
_UNDERSTOOD = {*_SHARED, *FOR_A_TOOL, "report", *ReportOptions.model_fields}
_FINDINGS_IN_SUMMARY = 3


def repair_tool(context: Context, request: RunRepair) -> Repair:
    """It changes nothing about the tool, but for storing the labels of a table."""
    from overread.metrics.weighted_sample import CHOICES, NOT_STATED
    from overread.operations.declining.label_store import stored_labels
    from overread.operations.repairing.without_weights_cases import parted
    from overread.operations.repairing.without_weights_scope import scope_of

    _refuse_what_has_no_meaning(request)
    held = tool_results(context.workspace, request.tool or request.model or "")
    name = held.tool.name
    with context.workspace.tool_files.reading(name) as file:
        declines = file.records("decline", Decline)
    # A slip in typing is refused before any label is stored.
    scope = scope_of(held, declines, request)
    stored = _store_labels(context, request, name)
    with context.workspace.tool_files.reading(name) as file:
        labels = stored_labels(file).spelt_as(held.results)
    unstated = (labels.chosen_by == NOT_STATED) & labels.source.equals("")
    if request.labels is None:
        chosen_by = np.where(unstated, CHOICES[request.chosen_by], labels.chosen_by)
        labels = replace(labels, chosen_by=chosen_by)
    context.job.report("Weighing the labelled studies")
    try:
        return _proposal(context, request, name, scope, parted(scope, labels, request.seed), stored)
    except InputError as error:
        if stored:
            raise InputError(f"{error} The table's labels are stored.") from error
        raise


def _refuse_what_has_no_meaning(request: RunRepair) -> None:
    from overread.repair.tool_trials import WITHOUT_WEIGHTS

    given = [
        f"--{name.replace('_', '-')}"
        for name, field in RunRepair.model_fields.items()
        if name not in _UNDERSTOOD and getattr(request, name) != field.default
    ]
    given += [f"--remedy {at}" for at in request.remedy if at not in WITHOUT_WEIGHTS]
    if given:
        raise InputError(
            "A tool is repaired from its scores and labels, without images or weights. Leave out "
            f"{join(given)}."
        )
    if request.since and request.from_decline:
        raise InputError("Both --since and --from-decline choose the new studies. Give one.")
    if request.label_column and not request.labels:
        raise InputError("A column is chosen in a label table. Give one (--labels).")


def _store_labels(context: Context, request: RunRepair, tool: str) -> list[str]:
    """What the result should say of the table."""
    if request.labels is None:
        return []
    options = {name: getattr(request, name) for name in ("chosen_by", "label_column")}
    added = context.run(add_labels, AddLabels(tool=tool, table=request.labels, **options))
    said = (added.text, *refusal_lines(added.refused, most=3), *added.warnings)
    # These notes are signed, and a file's name may hold a patient's.
    return [capitalised(at.replace(request.labels.name, "the table")) for at in said]


def _proposal(
    context: Context,
    request: RunRepair,
    tool: str,
    scope: "Scope",
    parts: "Parted",
    stored: list[str],
) -> Repair:
    from overread.operations.repairing import without_weights_notes as notes
    from overread.repair.tool_gate import ToolTest, judge_proposal
    from overread.repair.tool_trials import choose, try_remedies

    seed, wanted = request.seed, request.remedy or REMEDIES
    context.job.report("Trying the remedies")
    trials = try_remedies(parts.fit, parts.select, wanted, _no_probabilities(scope, parts), seed)
    remedy, why_chosen = choose(trials)
    chosen = next(at for at in trials if at.remedy == remedy)
    tests = [ToolTest("new", scope.new_text, parts.test)]
    tests += [ToolTest("old", scope.old_text, parts.old)] * bool(len(parts.old))
    context.job.report("Testing the proposal on other patients")
    gate = judge_proposal(chosen, tests, scope.old_gone, request.criteria, seed)
    workload = list(notes.workload(scope, chosen))
    foremost = [*workload[:_FINDINGS_IN_SUMMARY], *notes.limits(parts, gate)]
    paragraphs = [gate.summary], foremost, notes.way_forward(scope, parts, gate)
    summary = "\n".join(filter(None, map(" ".join, paragraphs)))
    return Repair(
        run=context.run_id,
        created_at=context.started_at,
        tool=tool,
        original=None,
        candidate=request.name,
        candidate_model=None,
        accepted=gate.verdict == "accepted",
        before=tuple(change.figure("before") for change in gate.changes),
        after=tuple(change.figure("after") for change in gate.changes),
        remedy=remedy,
        why_chosen=why_chosen,
        trials=tuple(trials),
        policy=None,
        training=None,
        parts=(
            parts.fit.part("fit", "new", scope.new_text),
            parts.select.part("select", "new", scope.new_text),
            *(at.cases.part("test", at.population, at.data) for at in tests),
        ),
        gate=gate.model_copy(update={"summary": summary}),
        seed=seed,
        versions=scoring_versions(),
        only_for=scope.only_for,
        notes=(
            *workload[_FINDINGS_IN_SUMMARY:],
            *notes.errors(parts, chosen, seed),
            *scope.notes,
            *notes.grounds(scope, parts),
            *_earlier_tries(context, tool),
            *stored,
        ),
    )


def _no_probabilities(scope: "Scope", parts: "Parted") -> str | None:
    scores = np.concatenate([scope.new.of_finding(at).score for at in parts.findings])
    low, high = np.nanmin(scores), np.nanmax(scores)
    if low < 0 or high > 1:
        return f"its scores run from {low:g} to {high:g}, so they are not probabilities."
    if any(new.by_truth for _, new in parts.assessment.samples.values()):
        return "labels that were chosen by the truth do not tell how common the finding is."
    return None


def _earlier_tries(context: Context, tool: str) -> list[str]:
    earlier = sum(at[0] == tool for at in context.workspace.runs.fields("repair", "tool", "run"))
    caution = (
        f"This follows {count(earlier, 'earlier repair')} of the tool. The more that are tried on "
        "the same labels, the likelier it is that one passes by chance."
    )
    return [caution] * bool(earlier)
