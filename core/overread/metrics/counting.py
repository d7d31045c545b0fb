"""Metrics of a table of counts. Tables are stacked: draws x true class x called class.

In a two-class table, class 1 is the finding. An undefined value is NaN, never zero.
"""

import numpy as np

from overread.domain.record import Booleans, Floats


def sensitivity(counts: Floats) -> Floats:
    return _ratio(counts[:, 1, 1], counts[:, 1].sum(axis=1))


def specificity(counts: Floats) -> Floats:
    return _ratio(counts[:, 0, 0], counts[:, 0].sum(axis=1))


def ppv(counts: Floats) -> Floats:
    return _ratio(counts[:, 1, 1], counts[:, :, 1].sum(axis=1))


def npv(counts: Floats) -> Floats:
    return _ratio(counts[:, 0, 0], counts[:, :, 0].sum(axis=1))


def positive_likelihood_ratio(counts: Floats) -> Floats:
    return _ratio(sensitivity(counts), _ratio(counts[:, 0, 1], counts[:, 0].sum(axis=1)))


def f_beta(counts: Floats, beta: float = 1.0) -> Floats:
    found = (1 + beta**2) * counts[:, 1, 1]
    value = _ratio(found, found + beta**2 * counts[:, 1, 0] + counts[:, 0, 1])
    return np.where(counts[:, 1].sum(axis=1) > 0, value, np.nan)


def net_benefit(counts: Floats, miss_cost: float) -> Floats:
    """At the threshold probability 1 / (1 + miss_cost)."""
    return _ratio(counts[:, 1, 1] - counts[:, 0, 1] / miss_cost, _total(counts))


def accuracy(counts: Floats) -> Floats:
    return _ratio(_correct(counts).sum(axis=1), _total(counts))


def balanced_accuracy(counts: Floats) -> Floats:
    return np.asarray(_ratio(_correct(counts), counts.sum(axis=2)).mean(axis=1))


def mcc(counts: Floats) -> Floats:
    true, called, total = counts.sum(axis=2), counts.sum(axis=1), _total(counts)
    covariance = _correct(counts).sum(axis=1) * total - (true * called).sum(axis=1)
    # Each with its own total, so that a single class gives exactly 0 whatever the rounding.
    spreads = [each.sum(axis=1) ** 2 - (each**2).sum(axis=1) for each in (true, called)]
    return _ratio(covariance, np.sqrt(np.maximum(spreads[0] * spreads[1], 0)))


def weighted_kappa(counts: Floats) -> Floats:
    order = np.arange(counts.shape[1])
    distance = (order[:, None] - order) ** 2
    by_chance = counts.sum(axis=2)[:, :, None] * counts.sum(axis=1)[:, None, :]
    return 1 - _ratio(_total(counts * distance) * _total(counts), _total(by_chance * distance))


def expected_cost(counts: Floats, miss_cost: float, no_finding: Booleans) -> Floats:
    """A miss is a case with a finding that is called one of the classes without."""
    costs = np.where(~no_finding[:, None] & no_finding, miss_cost, 1 - np.eye(len(no_finding)))
    return _ratio(_total(counts * costs), _total(counts))


def _correct(counts: Floats) -> Floats:
    return np.diagonal(counts, axis1=1, axis2=2)


def _total(counts: Floats) -> Floats:
    return np.asarray(counts.sum(axis=(1, 2)))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))
