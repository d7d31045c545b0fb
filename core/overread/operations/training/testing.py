"""A new model's figures on the patients that it never saw, scored as any model is."""

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.plan import CLEAN
from overread.domain.scores import Reference
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.domain.trained import HeldOutResult
from overread.domain.wording import count, join, label_text
from overread.jobs.starting_orders import MeasureHeldOut
from overread.operations.learning.cohort import Cohort
from overread.operations.operation import Context
from overread.operations.score_gathering import gather_scores
from overread.operations.studies import group_studies, study_reference, study_scores, whole_studies


def held_out_results(
    context: Context, model: ModelVersion, cohort: Cohort, device: Device, notes: list[str]
) -> list[HeldOutResult]:
    card, asked = model.card, cohort.selection
    gathered = whole_studies(asked, gather_scores(context, model, asked, [CLEAN], 0, device))
    if gathered.unreadable:
        lost = count(len(gathered.unreadable), "image")
        notes.append(f"Left out of {cohort.title}: {lost} that could no longer be read.")
    cases, read = gathered.selection.cases, np.isin(asked.positions, gathered.selection.positions)
    studies = group_studies(cases)
    by_image = Reference(cohort.reference.values[read], cohort.reference.source)
    reference = study_reference(card, by_image, studies)
    assert reference
    notes += reference.notes
    patients = np.unique([cases[members[0]].patient for members in studies], return_inverse=True)[1]
    scores = study_scores(card, gathered.scores, studies)
    context.job.report("Computing intervals")
    rows = context.workers.ask(
        MeasureHeldOut(card, scores, reference.values, patients), context.job
    )
    fields = {*Estimate.model_fields, "label", "metric"}
    results = [
        HeldOutResult(split=cohort.part.split, **at.model_dump(include=fields)) for at in rows
    ]
    if doubtful := _not_above_chance(results, len(card.labels)):
        notes.append(
            f"On {cohort.title}, its decisions on {join(doubtful)} are not shown to be better "
            "than chance. Train for longer, on more cases, or from pretrained weights."
        )
    return results


def _not_above_chance(results: list[HeldOutResult], classes: int) -> list[str]:
    return [
        label_text(row.label or "the classes")
        for row in results
        if row.metric == "balanced_accuracy" and (row.low or 0) <= 1 / (2 if row.label else classes)
    ]
