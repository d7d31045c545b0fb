import hashlib
import json
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from overread.audit.notes import audit_notes
from overread.audit.plan_checks import settle
from overread.audit.rule_planner import plan_by_rules
from overread.domain.audit_run import Audit, AuditedData, AuditedModel, Provenance
from overread.domain.plan import AuditPlan, Brief, WorseError
from overread.domain.record import Integers
from overread.domain.scores import UNKNOWN, Reference
from overread.domain.signature import Signer
from overread.jobs.tasks import AnalyseScores, CheckKey
from overread.operations.audited import Audited
from overread.operations.fields import Argument, DataName, DeviceChoice, ModelName, Split, UserPath
from overread.operations.models import card_assumptions
from overread.operations.operation import Context, operation
from overread.operations.plan_overrides import metric_choices, read_plan, shift_choices
from overread.operations.planning import DeploymentText, LabelChoice, describe, propose
from overread.operations.real_shift.seeding import TargetChoice, seed_plan
from overread.operations.reports import ExportReport, ReportOptions, export_report
from overread.operations.score_gathering import Gathered, gather_scores, scoring_versions
from overread.operations.selection import Selection, select
from overread.operations.shortcuts.examining import examine_shortcuts
from overread.operations.studies import (
    Studies,
    group_studies,
    study_reference,
    study_scores,
    whole_studies,
)
from overread.operations.subgrouping.examining import SubgroupChoice, examine_subgroups
from overread.store.files import check_destination
from overread.store.score_files import pack_scores

RESAMPLES = 2000


class AuditSubject(TargetChoice, SubgroupChoice, LabelChoice):
    model: ModelName
    data: DataName
    split: Split = None
    context: DeploymentText = ""
    shift: Annotated[tuple[str, ...], Argument("NAME[=L1,L2]")] = Field(
        (), description="test this shift in place of the planned ones; 'none' for the baseline only"
    )
    metric: Annotated[tuple[str, ...], Argument("NAME[=VALUE]")] = Field(
        (), description="measure this in place of the planned metrics; VALUE is beta or miss_cost"
    )
    plan: Annotated[UserPath | AuditPlan | None, Argument("PLAN.json")] = Field(
        None, description="run this plan, as written by `overread plan --json`"
    )
    tolerance: float | None = Field(
        None, gt=0, lt=1, description="the fall that counts as breaking (default: 0.10, ten points)"
    )
    worse_error: WorseError | None = Field(
        None, description="the error to rank higher (default: as read from the context)"
    )
    per_image: bool = Field(False, description="count each image as a study of its own")
    exhaustive: bool = Field(
        False, description="score every image at every level, as is the default"
    )
    seed: int = Field(0, ge=0, lt=2**32, description="for random shifts and resampling")
    device: DeviceChoice = None
    report: Annotated[UserPath | None, Argument("X.pdf")] = Field(
        None, description="also write a signed PDF report"
    )


class RunAudit(ReportOptions, AuditSubject):
    def needs_approval(self) -> str | None:
        return "signing the report" if self.report else None


class AuditFinished(Audit):
    report: Path | None = None
    signer: Signer | None = None


@operation("audit", recorded=True, asking_approves=True)
def audit(context: Context, request: RunAudit) -> AuditFinished:
    """Find where a model breaks when its images change."""
    model = context.workspace.tools.get(request.model)
    card = model.card
    selection = select(context.workspace, request.data, request.split)
    brief = describe(request.context, card, selection, request.reference(selection, card))
    _check_before_the_long_work(context, request)
    request.check_subgroups(selection)
    plan = seed_plan(context, request, _plan(context, request, brief), card, selection)
    plan = settle(plan, labelled=brief.labelled)

    gathered = gather_scores(
        context, model, selection, plan.conditions, request.seed, request.device
    )
    if not request.per_image:
        gathered = whole_studies(selection, gathered)
    images = gathered.selection.cases
    studies = group_studies(images, per_image=request.per_image)
    cases = [images[members[0]] for members in studies]
    scores = study_scores(card, gathered.scores, studies)
    reference = study_reference(card, request.reference(gathered.selection, card), studies)
    plan = settle(plan, labelled=reference is not None)
    truth = reference.values if reference else np.full((len(cases), len(card.findings)), UNKNOWN)
    patients = np.unique([case.patient for case in cases], return_inverse=True)[1]
    audited = Audited(
        model,
        plan,
        gathered.selection,
        studies,
        scores.values[0],
        reference and reference.values,
        request.label_column,
        patients,
        {},
        request.seed,
        RESAMPLES,
        request.device,
    )
    subgroups = examine_subgroups(context, request, audited)
    shortcuts = examine_shortcuts(context, audited)
    analysis = context.workers.ask(
        AnalyseScores(
            card,
            plan,
            scores,
            reference,
            patients,
            request.seed,
            RESAMPLES,
            (*shortcuts.findings, *subgroups.findings),
        ),
        context.job,
    )
    data = _audited_data(request, selection, gathered, studies, reference, patients, truth)
    result = Audit(
        **dict(analysis),
        run=context.run_id,
        created_at=context.started_at,
        model=AuditedModel(**{name: getattr(model, name) for name in AuditedModel.model_fields}),
        data=data,
        plan=plan,
        subgroups=subgroups,
        shortcuts=shortcuts,
        notes=(*card_assumptions(card), *audit_notes(card, plan, data, images, reference)),
        provenance=Provenance(
            seed=request.seed,
            resamples=RESAMPLES,
            devices=gathered.devices,
            exhaustive=True,
            scores_possible=gathered.computed + gathered.from_cache,
            scores_computed=gathered.computed,
            scores_from_cache=gathered.from_cache,
            scores_sha256=context.workspace.blobs.put(pack_scores(scores, truth)),
            versions=scoring_versions(),
        ),
    )
    context.record(result)
    if request.report is None:
        return AuditFinished(**dict(result))
    options = {name: getattr(request, name) for name in ReportOptions.model_fields}
    report = context.run(export_report, ExportReport(run=result.run, out=request.report, **options))
    return AuditFinished(**dict(result), report=report.exported_to, signer=report.signer)


def _check_before_the_long_work(context: Context, request: RunAudit) -> None:
    if request.report:
        check_destination(request.report, ".pdf")
        if (key := request.key_choice(context.workspace)).pkcs12:
            context.workers.ask(CheckKey(key), context.job)


def _plan(context: Context, request: RunAudit, brief: Brief) -> AuditPlan:
    changes: dict[str, object] = {}
    if request.shift:
        changes["shifts"] = shift_choices(request.shift)
    if request.metric:
        changes["metrics"] = metric_choices(request.metric)
    if request.plan is not None:
        plan = read_plan(request.plan) if isinstance(request.plan, Path) else request.plan
        changes["context"] = request.context or plan.context
    elif request.shift and request.metric:
        plan = plan_by_rules(brief, "The shifts and metrics were asked for by name.")
    else:
        plan = propose(context, brief)
    changes["worse_error"] = request.worse_error or plan.worse_error
    changes["tolerance"] = request.tolerance or plan.tolerance
    return settle(plan.model_copy(update=changes), labelled=brief.labelled)


def _audited_data(
    request: RunAudit,
    selection: Selection,
    gathered: Gathered,
    studies: Studies,
    reference: Reference | None,
    patients: Integers,
    truth: Integers,
) -> AuditedData:
    dataset, images = selection.dataset, gathered.selection.cases
    hashes = [sorted(images[at].image.sha256 for at in members) for members in studies]
    rows = sorted(zip(hashes, patients.tolist(), truth.tolist(), strict=True))
    source = "not used" if request.no_labels else "none that fit this model and these images"
    return AuditedData(
        name=dataset.name,
        split=request.split,
        sha256=hashlib.sha256(json.dumps(rows).encode()).hexdigest(),
        label_table_sha256=dataset.label_table_sha256,
        label_source=reference.source if reference else source,
        label_column=request.label_column,
        files_skipped=len(dataset.skipped),
        files_refused=len(dataset.refused),
        outside_split=dataset.added - len(selection.positions) - len(selection.excluded),
        inclusion=dataset.inclusion,
        excluded=len(selection.excluded),
        unreadable=gathered.unreadable,
        images=len(images),
        volumes=sum(case.image.slices > 1 for case in images),
        per_image=request.per_image,
        cases=len(studies),
        labelled=reference.labelled if reference else 0,
        patients=int(patients.max()) + 1,
        without_patient_id=sum(not images[members[0]].patient_known for members in studies),
    )
