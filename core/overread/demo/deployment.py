"""Simulated results of a deployed tool: a hospital's weeks, seasons, scanners and patients."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np

from overread.domain.columns import Coded
from overread.domain.record import Floats, Integers
from overread.domain.results import Results

SCANNERS = ("Room 1", "Room 2", "Emergency", "Mobile")
THRESHOLD = 0.5
_SCANNER_SHARES = (0.3, 0.25, 0.25, 0.2)
_WEEKDAY_SHARES = np.array([1.15, 1.15, 1.1, 1.1, 1.1, 0.7, 0.7])
_DAYS_A_YEAR = 365.25
_INPATIENT_RATIO = 4
_INPATIENT_SHARE = 0.3


@dataclass(frozen=True)
class Deployment:
    first: date
    weeks: int
    finding: str = "Pneumothorax"
    studies_a_week: float = 500
    flag_rate: float = 0.1
    season: float = 0.25
    peak: date = date(2024, 1, 15)
    wobble: float = 0.1
    """The standard deviation of each week's rate, as a share of it."""
    inpatient_share: Callable[[Floats], Floats | float] = lambda week: _INPATIENT_SHARE
    change: Callable[[Floats, Integers], Floats | float] = lambda week, scanner: 1.0
    """What the flag rate is multiplied by."""
    score_shift: Callable[[Floats], Floats | float] = lambda week: 0.0
    """Draws the scores of unflagged studies toward the threshold, by this share of the way."""


def simulate(deployment: Deployment, seed: int) -> Results:
    """One seed gives the same studies, whatever `change` and `score_shift` do to their scores."""
    # Slow to load, and every command imports this module.
    from scipy.special import expit, ndtri

    chance = np.random.default_rng(seed)
    days = deployment.first.toordinal() + np.arange(7 * deployment.weeks)
    daily = deployment.studies_a_week / 7 * _WEEKDAY_SHARES[(days - 1) % 7]
    day = np.repeat(days, chance.poisson(daily))
    size, week = len(day), (day - days[0]) / 7
    scanner = chance.choice(len(SCANNERS), size, p=_SCANNER_SHARES)
    inpatient = chance.random(size) < deployment.inpatient_share(week)
    since_peak = day - deployment.peak.toordinal()
    outpatient_rate = deployment.flag_rate / (1 + _INPATIENT_SHARE * (_INPATIENT_RATIO - 1))
    rate = (
        outpatient_rate
        * np.where(inpatient, _INPATIENT_RATIO, 1)
        * (1 + deployment.season * np.cos(2 * np.pi * since_peak / _DAYS_A_YEAR))
        * chance.normal(1, deployment.wobble, deployment.weeks)[week.astype(int)]
        * deployment.change(week, scanner)
    )
    evidence = ndtri(np.clip(rate, 1e-4, 0.99)) + chance.normal(size=size)
    evidence *= np.where(evidence < 0, 1 - deployment.score_shift(week), 1)
    score = expit(2 * evidence).round(4)
    return Results.build(
        accession=Coded(np.arange(size), [f"SIM{number:07}" for number in range(size)]),
        finding=Coded.filled(deployment.finding, size),
        day=day,
        flag=score >= THRESHOLD,
        score=score,
        scanner=Coded(scanner, SCANNERS),
        patient_class=Coded(inpatient.astype(int), ("Outpatient", "Inpatient")),
        sex=Coded(chance.integers(2, size=size), ("F", "M")),
        age=np.clip(chance.normal(58, 18, size), 18, 99).round(),
    )
