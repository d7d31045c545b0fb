"""Both models' scores on the same test studies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from overread.domain.errors import InputError
from overread.domain.plan import Condition
from overread.domain.pooling import input_count
from overread.domain.record import Integers
from overread.domain.scores import Reference
from overread.domain.tools import ModelVersion
from overread.jobs.gate_orders import Tested
from overread.operations.learning.cohort import Cohort
from overread.operations.operation import Context
from overread.operations.repairing.requests import RunRepair
from overread.operations.score_gathering import Gathered, gather_scores
from overread.operations.selection import Selection
from overread.operations.studies import group_studies, study_reference, study_scores, whole_studies
from overread.subgroups.factors import Described, factors_of

_PIXELS_OF_A_PASS = 224 * 224
# However small the model's input, the image must be read.
_LEAST_COST = 0.25


@dataclass(frozen=True, eq=False)
class Scored:
    cohort: Cohort
    """Less the studies that could not be read."""
    tested: Tested


def score_both(
    context: Context,
    request: RunRepair,
    models: tuple[ModelVersion, ModelVersion],
    cohort: Cohort,
    conditions: Sequence[Condition],
) -> Scored:
    def scores(model: ModelVersion, cases: Selection) -> Gathered:
        found = gather_scores(context, model, cases, conditions, request.seed, request.device)
        return whole_studies(cases, found)

    before = scores(models[0], cohort.selection)
    after = scores(models[1], before.selection)
    if after.selection.positions != before.selection.positions:
        before = scores(models[0], after.selection)
    if after.selection.positions != before.selection.positions:
        raise InputError(
            f"The images of '{cohort.part.data}' changed while they were scored. Run it again."
        )
    cohort = joined([cohort], after.selection.positions)
    cases, card, truth = cohort.selection.cases, cohort.card, study_truth(cohort)
    studies = group_studies(cases)
    described = Described([[cases[at] for at in each] for each in studies])
    label_names = (*card.labels, *filter(None, [request.label_column]))
    tested = Tested(
        population=cohort.part.population,
        data=cohort.part.data,
        split=cohort.part.split,
        scores=(
            study_scores(models[0].card, before.scores, studies).values,
            study_scores(models[1].card, after.scores, studies).values,
        ),
        truth=truth,
        patients=described.patients,
        conditions=tuple(conditions),
        factors=factors_of(described, (), label_names, truth)[0],
    )
    return Scored(cohort, tested)


def joined(cohorts: Sequence[Cohort], positions: Sequence[int] | None = None) -> Cohort:
    """Cohorts of one data set as one, or those of their cases that lie at these positions."""
    rows = {
        position: row
        for cohort in cohorts
        for position, row in zip(cohort.selection.positions, cohort.reference.values, strict=True)
    }
    first, kept = cohorts[0], sorted(rows) if positions is None else list(positions)
    return Cohort.of(
        "test",
        first.part.population,
        None if cohorts[1:] else first.part.split,
        replace(first.selection, positions=kept),
        Reference(np.array([rows[at] for at in kept]), first.reference.source),
        first.card,
    )


def study_truth(cohort: Cohort) -> Integers:
    reference = study_reference(
        cohort.card, cohort.reference, group_studies(cohort.selection.cases)
    )
    assert reference, "a cohort's cases are labelled"
    return reference.values


def passes(cohort: Cohort) -> float:
    """What scoring it once costs one model, as so many images of the usual size."""
    card, folder = cohort.card, cohort.selection.dataset.folder
    sources = (case.source(folder) for case in cohort.selection.cases)
    inputs = sum(input_count(card, at.count, at.positions) for at in sources)
    pixels = math.prod(card.input.size) * (card.input.depth or 1)
    return inputs * max(_LEAST_COST, pixels / _PIXELS_OF_A_PASS)
