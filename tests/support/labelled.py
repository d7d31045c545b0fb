"""A simulated tool whose sensitivity and specificity are known, with the truth for each study."""

from dataclasses import replace
from datetime import date

import numpy as np
from scipy.special import expit, ndtri

from overread.decline.sample import UNLABELLED, Studies

FIRST_DAY = date(2024, 1, 1).toordinal()
_SHARED = 0.7


def simulate(
    chance,
    size,
    prevalence=0.2,
    sensitivity=0.85,
    specificity=0.9,
    *,
    positives=None,
    repeats=1,
    first_patient=0,
    first_day=FIRST_DAY,
    days=180,
):
    """Binormal scores. A patient's studies share the truth, and 70% of the variance in score."""
    patient = np.arange(size)
    if repeats > 1:
        patient = np.repeat(patient, chance.geometric(1 / repeats, size))[:size]
    truth = (chance.random(size) < prevalence)[patient]
    if positives is not None:
        truth = chance.permutation(size) < positives
    noise = _SHARED**0.5 * chance.normal(size=size)[patient]
    noise += (1 - _SHARED) ** 0.5 * chance.normal(size=size)
    evidence = noise + np.where(truth, ndtri(sensitivity), -ndtri(specificity))
    return Studies.build(
        day=first_day + chance.integers(days, size=size),
        flag=evidence >= 0,
        score=expit(evidence),
        patient=first_patient + patient,
        truth=truth,
    )


def reviewed(chance, studies, flagged, unflagged):
    """Only so many studies of each kind keep their label."""
    truth = np.full(len(studies), UNLABELLED)
    for flag, wanted in ((1, flagged), (0, unflagged)):
        rows = chance.permutation(np.flatnonzero(studies.flag == flag))[:wanted]
        truth[rows] = studies.truth[rows]
    return replace(studies, truth=truth)
