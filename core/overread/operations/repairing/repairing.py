"""Trying the remedies on a model, and putting the chosen one through the gate."""

from collections.abc import Iterator
from pathlib import Path

from overread.domain.audit_run import AuditedModel
from overread.domain.errors import InputError
from overread.domain.repair import REMEDIES, Repair
from overread.domain.repair_tables import repair_lines
from overread.domain.signature import Signer
from overread.domain.tools import ModelVersion
from overread.domain.wording import count
from overread.jobs.training_orders import Remedied, TryRemedies
from overread.operations.candidates.origins import require_no_candidate
from overread.operations.learning.registering import keep, require_free_name, staged
from overread.operations.learning.resuming import resumable
from overread.operations.operation import Context, operation
from overread.operations.repairing.gating import run_gate
from overread.operations.repairing.requests import FOR_A_TOOL, RunRepair
from overread.operations.repairing.setup import RepairSetup, set_up
from overread.operations.repairing.without_weights import repair_tool
from overread.operations.reports import ExportReport, ReportOptions, export_report
from overread.operations.score_recipes import scoring_versions


class RepairFinished(Repair):
    report: Path | None = None
    signer: Signer | None = None

    def lines(self) -> Iterator[str]:
        yield from repair_lines(self)
        yield from [f"Change record: {self.report}"] * bool(self.report)


@operation("repair", recorded=True, asking_approves=True)
def repair(context: Context, request: RunRepair) -> RepairFinished:
    """Try remedies from the cheapest, and test the best against the original."""
    _check_before_the_long_work(context, request)
    if model := _model_of(context, request):
        result = _repair_model(context, request, model)
    else:
        result = repair_tool(context, request)
        context.record(result)
    if request.report is None:
        return RepairFinished(**dict(result))
    options = {name: getattr(request, name) for name in ReportOptions.model_fields}
    report = context.run(export_report, ExportReport(run=result.run, out=request.report, **options))
    return RepairFinished(**dict(result), report=report.exported_to, signer=report.signer)


def _check_before_the_long_work(context: Context, request: RunRepair) -> None:
    if (request.model is None) == (request.tool is None):
        raise InputError("Give either --model, or --tool for a tool that has no weights.")
    require_free_name(context.workspace, request.name)
    if [request.name] in [
        row[:1] for row in context.workspace.runs.fields("repair", "candidate", "run")
    ]:
        raise InputError(
            f"An earlier repair made a candidate named '{request.name}'. Choose another name."
        )
    request.check_report(context, request.report)


def _model_of(context: Context, request: RunRepair) -> ModelVersion | None:
    """None for a tool that is repaired from its results."""
    if request.model is None:
        return None
    tool = context.workspace.tool_files.find(request.model)
    if tool and not tool.has_model:
        return None
    if given := [name for name in FOR_A_TOOL if getattr(request, name)]:
        raise InputError(f"--{given[0].replace('_', '-')} goes with --tool, not with --model.")
    model = context.workspace.tools.get(request.model)
    require_no_candidate(context.workspace, model)
    return model


def _repair_model(context: Context, request: RunRepair, model: ModelVersion) -> Repair:
    setup = set_up(context, request, model)
    imitate = not request.no_imitation
    lesson = (model.sha256, model.card, setup.parts, setup.policy.shifts, setup.settings, imitate)
    with resumable(context, request.name, *lesson) as folder:
        order = TryRemedies(setup.lesson(folder), request.remedy or REMEDIES, imitate)
        remedied = context.workers.ask(order, context.job)
        note = f"A candidate for version {model.version} of '{model.name}', by {context.run_id}."
        card = remedied.card.model_copy(update={"repaired": note})
        candidate = staged(context, request.name, remedied.weights or model.weights, card)
        with context.workspace.tools.on_trial(candidate):
            result = _judged(context, request, setup, remedied, candidate)
        keep(context, candidate, setup.learnt_from, model)
        context.record(result)
    return result


def _judged(
    context: Context,
    request: RunRepair,
    setup: RepairSetup,
    remedied: Remedied,
    candidate: ModelVersion,
) -> Repair:
    model = setup.model
    gate = run_gate(context, request, model, candidate, setup.tests, setup.policy, setup.guide)
    notes = list(setup.notes)
    if lost := remedied.unreadable:
        notes.append(
            f"Not learnt from: {count(len(lost), 'image')} that could not be read "
            f"({lost[0].reason})."
        )
    if remedied.weights:
        notes += setup.unwatched_notes()
    return Repair(
        run=context.run_id,
        created_at=context.started_at,
        tool=model.name,
        original=AuditedModel.of(model),
        candidate=candidate.name,
        candidate_model=AuditedModel.of(candidate),
        accepted=gate.verdict == "accepted",
        before=tuple(change.figure("before") for change in gate.changes),
        after=tuple(change.figure("after") for change in gate.changes),
        remedy=remedied.remedy,
        why_chosen=remedied.why_chosen,
        trials=remedied.trials,
        policy=setup.policy,
        training=remedied.training,
        parts=setup.parts,
        gate=gate,
        seed=request.seed,
        versions=scoring_versions(),
        notes=tuple(dict.fromkeys(notes)),
    )
