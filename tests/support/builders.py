"""Cards, cases and analyses made by hand."""

import hashlib

import numpy as np

from overread.audit.plan_checks import settle
from overread.domain.audit import Analysis
from overread.domain.cases import ImageFacts
from overread.domain.plan import CLEAN, AuditPlan, Condition, MetricChoice, ShiftChoice
from overread.domain.scores import Reference, Scores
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


def analyse(truth, baseline, shifted, *, patients=None, metrics=(), model=None, **plan) -> Analysis:
    """`shifted` maps (shift, level) to scores. For the default model, scores are the finding's."""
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
    reference = None if truth is None else Reference(np.reshape(truth, (count, -1)), "by hand")
    patients = np.arange(count) if patients is None else np.asarray(patients)
    *_, analysis = analyse_scores(
        AnalyseScores(model, settled, scores, reference, patients, 0, 2000)
    )
    return analysis
