"""Subgroups of studies made by hand, without images or workers."""

import numpy as np

from overread.domain.cases import Case
from overread.domain.plan import AuditPlan
from overread.jobs.subgroup_orders import ExamineSubgroups
from overread.subgroups.factors import Described, factors_of
from overread.tasks.subgroups import examine
from support.builders import card, facts

_IN_HEADERS = ("sex", "age_years", "view", "site", "scanner_model")


def cases(patients, **columns):
    """A column named as a field of ImageFacts goes in the header, and any other in the table."""
    made = []
    for at, patient in enumerate(patients):
        row = {name: values[at] for name, values in columns.items()}
        header = {name: row.pop(name) for name in _IN_HEADERS if name in row}
        made.append(
            Case(
                file=f"{at}.png",
                image=facts(str(at), **header),
                patient=str(patient),
                patient_known=True,
                cells={name: str(value) for name, value in row.items()},
            )
        )
    return made


def examined(studies, truth, scores, model=None, asked=()):
    """For the default model, scores are the finding's."""
    scores = np.asarray(scores, float)
    if model is None:
        model, scores = card(), np.stack([1 - scores, scores], axis=-1)
    truth = None if truth is None else np.reshape(truth, (len(studies), -1)).astype(np.int8)
    described = Described([[each] for each in studies])
    factors, passed_over = factors_of(described, asked, model.labels, truth)
    order = ExamineSubgroups(
        model, scores, truth, described.patients, factors, AuditPlan(), 0, 2000
    )
    *_, subgroups = examine(order)
    return subgroups.model_copy(update={"passed_over": passed_over})
