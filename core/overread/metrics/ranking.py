"""Metrics of the order of scores, from the weight of each class at each score, lowest first."""

import numpy as np

from overread.domain.record import Floats


def auroc(positive: Floats, negative: Floats) -> Floats:
    beaten = negative.cumsum(axis=1) - negative / 2
    pairs = positive.sum(axis=1) * negative.sum(axis=1)
    return np.asarray((positive * beaten).sum(axis=1) / np.where(pairs > 0, pairs, np.nan))


def average_precision(positive: Floats, negative: Floats) -> Floats:
    positive, negative = positive[:, ::-1], negative[:, ::-1]
    found = positive.cumsum(axis=1)
    precision = found / np.maximum(found + negative.cumsum(axis=1), 1e-300)
    total = np.where((found[:, -1] > 0) & (negative.sum(axis=1) > 0), found[:, -1], np.nan)
    return np.asarray((positive * precision).sum(axis=1) / total)
