"""A simulated tool whose sensitivity and specificity are known, with the truth for each study."""

from dataclasses import replace
from datetime import date

import numpy as np
from scipy.special import expit, ndtri

from overread.domain.results import Results
from overread.metrics.weighted_sample import UNLABELLED, Studies
from support.deployed import stock_tool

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


def stock_half_years(folder, name="chest", size=1000, sensitivities=(0.85, 0.6), others=()):
    """Two half-years of exact counts: a fifth have a mass, and a tenth of the rest are flagged.

    Returns each study's truth and flag, by accession. The `others` findings never change.
    """
    place = np.tile(np.arange(size), 2)
    half = np.repeat([0, 1], size)
    truth = place % 5 == 0
    accessions = [f"A{number:05}" for number in range(2 * size)]

    def finding(title, caught):
        flag = np.where(truth, place // 5 % 20 < np.rint(20 * caught), place // 5 % 10 == 0)
        return Results.build(
            accession=accessions,
            finding=[title] * (2 * size),
            version=np.where(half, "2", "1"),
            day=FIRST_DAY + 182 * half + place * 182 // size,
            flag=flag,
        )

    mass = finding("Mass", np.array(sensitivities)[half])
    stock_tool(folder, name, Results.joined([mass, *(finding(at, 0.85) for at in others)]))
    return dict(zip(accessions, zip(truth.tolist(), mass.flag.tolist(), strict=True), strict=True))


def label_table(path, studies, findings=("mass",)):
    rows = (",".join([name, *[str(int(at[0]))] * len(findings)]) for name, at in studies.items())
    path.write_text("\n".join([",".join(["accession", *findings]), *rows]))
    return path
