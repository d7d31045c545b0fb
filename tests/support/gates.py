"""Simulated scores of an original and a candidate, and the gate's judgement of them."""

from statistics import NormalDist

import numpy as np

from overread.domain.columns import Coded
from overread.domain.gate import Gate, GateCriteria
from overread.domain.plan import CLEAN
from overread.domain.subgroups import Factor
from overread.jobs.gate_orders import JudgeCandidate, Tested
from overread.repair.gate import judge
from support.builders import card

_normal_quantile = np.vectorize(NormalDist().inv_cdf)


def scored(
    population, truth, before, after, *, split=None, patients=None, conditions=(CLEAN,), **groups
) -> Tested:
    """Of a binary model, from the finding's scores: studies, or conditions x studies."""
    sides = (np.atleast_2d(np.asarray(at, dtype=float)) for at in (before, after))
    return Tested(
        population,
        "new-scanner" if population == "new" else "chest-films",
        split,
        tuple(np.stack([1 - at, at], axis=-1) for at in sides),
        np.asarray(truth)[:, None],
        np.arange(len(truth)) if patients is None else np.asarray(patients),
        tuple(conditions),
        tuple(Factor(name, Coded.of(values)) for name, values in groups.items()),
    )


def calls(each, missed, false):
    """Scores for so many studies with the finding, then as many without. The errors come first."""
    return np.repeat([0.1, 0.9, 0.9, 0.1], [missed, each - missed, false, each - false])


def cohort(population, each, before, after, **fields):
    """`before` and `after` are (missed cases, false flags)."""
    truth = np.repeat([1, 0], each)
    return scored(population, truth, calls(each, *before), calls(each, *after), **fields)


def draw(generator, truth, before, after, alike=0.9):
    """Two models' scores, each with that (sensitivity, specificity) at a threshold of a half.

    A study that is hard for one is hard for the other: their noise has the correlation `alike`.
    """
    shared = generator.normal(size=len(truth))
    sides = []
    for rates in (before, after):
        found, cleared = _normal_quantile(np.atleast_2d(rates)).T[..., None]
        own = generator.normal(size=(len(found), len(truth)))
        noise = alike**0.5 * shared + (1 - alike) ** 0.5 * own
        sides.append(1 / (1 + np.exp(-2.5 * (np.where(truth, found, -cleared) + noise))))
    return sides


def gate_of(
    *cohorts, shifted=None, targets=(), implausible=(), cards=None, resamples=2000, **criteria
) -> Gate:
    plausible = set(shifted.conditions if shifted else ()) - set(implausible)
    return judge(
        JudgeCandidate(
            cards or (card(), card()),
            cohorts,
            shifted,
            frozenset(targets),
            frozenset(plausible),
            GateCriteria(**criteria),
            0,
            resamples,
        )
    )
