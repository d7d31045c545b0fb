from pathlib import Path

import numpy as np

from overread.audit.notes import audit_notes
from overread.audit.plan_checks import settle
from overread.audit.shift_notes import unfit_shift_notes
from overread.domain.audit_run import Audit, AuditedModel, Provenance
from overread.domain.plan import CLEAN
from overread.domain.scores import UNKNOWN
from overread.domain.signature import Signer
from overread.jobs.tasks import AnalyseScores
from overread.operations.audit_request import AuditSubject
from overread.operations.audit_setup import AuditSetup, scoring_for, set_up
from overread.operations.audited import Audited
from overread.operations.audited_data import audited_data
from overread.operations.learning.marks import learnt_notes
from overread.operations.model_speed import timed
from overread.operations.models import card_assumptions
from overread.operations.operation import Context, operation
from overread.operations.reports import ExportReport, ReportOptions, export_report
from overread.operations.score_gathering import Gathered
from overread.operations.score_recipes import scoring_versions
from overread.operations.shortcuts.examining import examine_shortcuts
from overread.operations.studies import group_studies, study_reference, study_scores, whole_studies
from overread.operations.subgrouping.examining import examine_subgroups
from overread.repair.recommended import with_augmentations
from overread.store.score_files import pack_scores

RESAMPLES = 2000


class RunAudit(ReportOptions, AuditSubject):
    pass


class AuditFinished(Audit):
    report: Path | None = None
    signer: Signer | None = None


@operation("audit", recorded=True, asking_approves=True)
def audit(context: Context, request: RunAudit) -> AuditFinished:
    """Find where a model breaks when its images change."""
    request.check_report(context, request.report)
    setup = set_up(context, request)
    scoring = scoring_for(context, request, setup)
    with timed(context, scoring):
        gathered = scoring.run()
    if not request.per_image:
        gathered = whole_studies(setup.selection, gathered)
    result = with_augmentations(_analysed(context, request, setup, gathered))
    context.record(result)
    if request.report is None:
        return AuditFinished(**dict(result))
    options = {name: getattr(request, name) for name in ReportOptions.model_fields}
    report = context.run(export_report, ExportReport(run=result.run, out=request.report, **options))
    return AuditFinished(**dict(result), report=report.exported_to, signer=report.signer)


def _analysed(context: Context, request: RunAudit, setup: AuditSetup, gathered: Gathered) -> Audit:
    model, card, images = setup.model, setup.model.card, gathered.selection.cases
    studies = group_studies(images, per_image=request.per_image)
    scores = study_scores(card, gathered.scores, studies)
    reference = study_reference(card, request.reference(gathered.selection, card), studies)
    plan = settle(setup.plan, labelled=reference is not None)
    truth = reference.values if reference else np.full((len(studies), len(card.findings)), UNKNOWN)
    patients = np.unique([images[at[0]].patient for at in studies], return_inverse=True)[1]
    audited = Audited(
        model=model,
        plan=plan,
        selection=gathered.selection,
        studies=studies,
        baseline=scores.under(CLEAN),
        truth=truth if reference else None,
        label_column=request.label_column,
        patients=patients,
        traits=gathered.traits,
        seed=request.seed,
        resamples=RESAMPLES,
        device=request.device,
    )
    shortcuts = examine_shortcuts(context, audited)
    subgroups = examine_subgroups(context, request, audited)
    others = (*shortcuts.findings, *subgroups.findings)
    analysis = context.workers.ask(
        AnalyseScores(
            card, plan, scores, reference, patients, request.seed, RESAMPLES, others, setup.idle
        ),
        context.job,
    )
    data = audited_data(request, setup.selection, gathered, studies, reference, patients, truth)
    return Audit(
        **dict(analysis),
        run=context.run_id,
        created_at=context.started_at,
        model=AuditedModel.of(model),
        data=data,
        plan=plan,
        subgroups=subgroups,
        shortcuts=shortcuts,
        notes=(
            *card_assumptions(card),
            *audit_notes(card, plan, data, images, reference),
            *learnt_notes(context.workspace.tools.learnt(model), images),
            *setup.notes,
            *unfit_shift_notes(card, plan, images),
        ),
        provenance=Provenance(
            seed=request.seed,
            resamples=RESAMPLES,
            devices=gathered.devices,
            exhaustive=request.exhaustive,
            scores_possible=len(plan.conditions) * len(set(gathered.scores.images)),
            scores_computed=gathered.computed,
            scores_from_cache=gathered.from_cache,
            scores_sha256=context.workspace.blobs.put(pack_scores(scores, truth)),
            versions=scoring_versions(),
        ),
    )
