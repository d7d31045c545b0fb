"""Cards, cases and analyses made by hand."""

import hashlib
from dataclasses import replace

import numpy as np

from overread.audit.plan_checks import settle
from overread.audit.stopping import Sampler
from overread.domain.audit import Analysis
from overread.domain.cases import ImageFacts
from overread.domain.plan import CLEAN, AuditPlan, Condition, MetricChoice, ShiftChoice
from overread.domain.scores import Reference, Scores, flags
from overread.jobs.tasks import AnalyseScores
from overread.tasks.auditing import analyse_scores
from overread_models.card import ModelCard


def card(task="binary", labels=("normal", "pneumonia"), **fields):
    defaults = {"architecture": "resnet18", "modality": "radiograph", "input": {"size": 32}}
    return ModelCard(task=task, labels=labels, **defaults | fields)


def facts(file, **header):
    sha256 = hashlib.sha256(file.encode()).hexdigest()
    size = {"rows": 8, "columns": 8, "colour": False, "scaling": "window"}
    return ImageFacts(sha256=sha256, is_dicom=bool(header), **size, **header)


def analyse(
    truth,
    baseline,
    shifted,
    *,
    patients=None,
    metrics=(),
    model=None,
    order=None,
    others=(),
    **plan,
) -> Analysis:
    """`shifted` maps (shift, level) to scores. For the default model, scores are the finding's.

    Given the seed of an `order`, cells stop early.
    """
    conditions = [Condition(shift=shift, level=level) for shift, level in shifted]
    values = np.array([baseline, *shifted.values()], dtype=float)
    if model is None:
        model, values = card(), np.stack([1 - values, values], axis=-1)
    count = len(baseline)
    settled = settle(
        AuditPlan(
            shifts=[ShiftChoice(name=at.shift, levels=[at.level]) for at in conditions],
            metrics=[MetricChoice(name=name) for name in metrics],
            **plan,
        ),
        labelled=truth is not None,
    )
    scores = Scores(tuple(f"{at:064x}" for at in range(count)), (CLEAN, *conditions), values)
    truth = None if truth is None else np.reshape(truth, (count, -1))
    patients = np.arange(count) if patients is None else np.asarray(patients)
    if order is not None:
        scores = stopped_early(model, settled, scores, truth, patients, order)
    return analyse_scored(model, settled, scores, truth, patients, others)


def analyse_scored(model, plan, scores, truth, patients, others=()) -> Analysis:
    reference = None if truth is None else Reference(truth, "by hand")
    *_, analysis = analyse_scores(
        AnalyseScores(model, plan, scores, reference, patients, 0, 2000, tuple(others))
    )
    return analysis


def stopped_early(model, plan, scores, truth, patients, seed) -> Scores:
    """The part of a full table of scores that the default audit would have asked for."""
    calls = flags(model, scores.values)
    order = np.random.default_rng(seed).permutation(len(patients))
    classes = calls[0].astype(int) if truth is None else truth
    sampler = Sampler(classes, patients, order, plan, labelled=truth is not None)
    asked = np.zeros(calls.shape[:2], dtype=bool)
    asked[0] = True
    while not sampler.finished:
        studies, wanted = sampler.next_studies()
        asked[1:, studies] = wanted
        seen = calls[:, studies] & asked[:, studies, None]
        sampler.look(studies, seen, np.zeros(len(studies), dtype=bool))
    values = np.where(asked[..., None], scores.values, np.nan)
    return replace(scores, values=values, used=sampler.used())
