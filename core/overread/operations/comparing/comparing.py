"""Auditing two models on one plan, and comparing them."""

from typing import Annotated

from pydantic import Field

from overread.comparison.breaking import pair_breaking_points
from overread.comparison.matching import shared_findings
from overread.comparison.notes import audit_notes, card_notes
from overread.comparison.summary import headline, summary
from overread.domain.audit_run import Audit
from overread.domain.comparison import DEFAULT_MARGIN, Comparison, Contender, SharedFinding
from overread.domain.errors import InputError
from overread.domain.plan import CLEAN
from overread.domain.tools import ModelVersion
from overread.domain.version import __version__
from overread.jobs.comparison_orders import CompareCalls
from overread.operations.audit_request import AuditSubject
from overread.operations.auditing import RESAMPLES, RunAudit, audit
from overread.operations.comparing.pairing import pair_audits
from overread.operations.comparing.showing import ComparisonFinished
from overread.operations.fields import Argument
from overread.operations.operation import Context, operation
from overread.operations.real_shift.seeding import TargetChoice
from overread.operations.reports import ExportReport, ReportOptions, export_report
from overread.operations.selection import Selection
from overread.store.workspace import Workspace

_PLANNING = {"shift", "scenario", "metric", "require", *TargetChoice.model_fields}


class CompareModels(ReportOptions, AuditSubject):
    against: Annotated[str, Argument("MODEL")] = Field(
        description="the second model; NAME@1 is a model's first version"
    )
    from_audit: Annotated[str | None, Argument("RUN")] = Field(
        None, description="run the plan of this earlier audit"
    )
    same_finding: Annotated[tuple[str, ...], Argument("FIRST=SECOND")] = Field(
        (), description="these names, one from each model's card, mean the same finding"
    )
    margin: float = Field(
        DEFAULT_MARGIN,
        gt=0,
        lt=1,
        description="the least difference that matters (default: 0.05, or 50 per 1,000)",
    )
    exhaustive: bool = Field(False, description="a comparison always scores every image")


@operation("compare-models", recorded=True, asking_approves=True)
def compare_models(context: Context, request: CompareModels) -> ComparisonFinished:
    """Audit two models or versions on one plan, and say where either is better."""
    workspace = context.workspace
    models = workspace.tools.get(request.model), workspace.tools.get(request.against)
    shared = shared_findings(models[0].card, models[1].card, request.same_finding)
    selection = request.selected(workspace)
    _check_before_the_long_work(context, request, models, selection)
    first, second = _audit_both(context, request, shared)
    # An audit leaves out a shift that cannot act on its model's input, such as hue on grey.
    tested = {choice.name for choice in second.plan.shifts}
    in_both = tuple(choice for choice in first.plan.shifts if choice.name in tested)
    # A level that changes no image would only repeat the comparison on unchanged images.
    plan = first.plan.model_copy(update={"shifts": in_both}).without(
        first.untested & second.untested
    )
    paired = pair_audits(workspace, selection, (first, second), plan.conditions, shared)
    conditions = {
        at: at == CLEAN or plan.is_plausible(at, models[0].card.modality) for at in plan.conditions
    }
    order = CompareCalls(
        paired.findings, conditions, paired.patients, request.margin, request.seed, RESAMPLES
    )
    verdict, cells = context.workers.ask(order, context.job)
    a, b = _contender(workspace, first), _contender(workspace, second)
    result = Comparison(
        run=context.run_id,
        created_at=context.started_at,
        a=a,
        b=b,
        verdict=verdict,
        headline=headline(cells, verdict, (a.title, b.title)),
        summary=summary(cells, (a.title, b.title)),
        findings=tuple(shared),
        cells=cells,
        breaking_points=pair_breaking_points(shared, first.breaking_points, second.breaking_points),
        margin=request.margin,
        plan=plan,
        data=first.data,
        studies=len(paired.patients),
        patients=int(paired.patients.max()) + 1,
        seed=request.seed,
        resamples=RESAMPLES,
        overread_version=__version__,
        notes=(*paired.notes, *card_notes(a, b, shared, plan), *audit_notes(a, b, first, second)),
    )
    context.record(result)
    if request.report is None:
        return ComparisonFinished(**dict(result))
    options = {name: getattr(request, name) for name in ReportOptions.model_fields}
    report = context.run(export_report, ExportReport(run=result.run, out=request.report, **options))
    return ComparisonFinished(**dict(result), report=report.exported_to, signer=report.signer)


def _check_before_the_long_work(
    context: Context,
    request: CompareModels,
    models: tuple[ModelVersion, ModelVersion],
    selection: Selection,
) -> None:
    if models[0] == models[1]:
        raise InputError(
            f"Both are version {models[0].version} of '{models[0].name}'. Choose another model, "
            "or another version as NAME@NUMBER."
        )
    if request.from_audit and request.plan:
        raise InputError("Give either a plan or an earlier audit to take it from, not both.")
    for model in models:
        try:
            request.reference(selection, model.card)
        except InputError as error:
            raise InputError(f"For {model.name}: {error}") from error
    request.check_report(context, request.report)


def _audit_both(
    context: Context, request: CompareModels, shared: list[SharedFinding]
) -> tuple[Audit, Audit]:
    """The first audit settles the plan. Where a cell stops early depends on the model's errors,
    so such samples could not be compared."""
    options = {name: getattr(request, name) for name in AuditSubject.model_fields}
    options |= {"exhaustive": True, "report": None}
    if request.from_audit:
        options["plan"] = context.workspace.runs.audit(request.from_audit).plan
    first = context.run(audit, RunAudit(**options))
    options = {name: value for name, value in options.items() if name not in _PLANNING}
    renamed: dict[str | None, str] = {each.a: each.b for each in shared if not each.opposite}
    floors = tuple(
        floor.model_copy(update={"label": renamed.get(floor.label, floor.label)})
        for floor in first.plan.floors
    )
    options |= {"model": request.against, "plan": first.plan.model_copy(update={"floors": floors})}
    return first, context.run(audit, RunAudit(**options))


def _contender(workspace: Workspace, audited: Audit) -> Contender:
    model = audited.model
    has_several = len(workspace.tools.versions(model.name)) > 1
    return Contender(
        title=f"{model.name}@{model.version}" if has_several else model.name,
        model=model,
        audit=audited.run,
        audit_verdict=audited.verdict,
        audit_headline=audited.headline,
        scores_sha256=audited.provenance.scores_sha256,
    )
