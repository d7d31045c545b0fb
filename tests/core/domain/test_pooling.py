import numpy as np
import pytest

from overread.domain.pooling import chosen_slices, pool_labels, pool_scores
from overread_models.card import Pooling
from support.builders import card

FINDINGS = ("no finding", "mass", "effusion")


@pytest.mark.parametrize(
    ("slices", "count", "positions", "expected"),
    [
        ("all", 3, (), [0, 1, 2]),
        ("middle", 5, (), [2]),
        ("middle", 4, (), [2]),
        ("middle", 5, (0, 1, 2, 10, 20), [3]),
        (2, 9, (), [2, 6]),
        (8, 3, (), [0, 1, 2]),
    ],
)
def test_chosen_slices(slices, count, positions, expected):
    assert chosen_slices(Pooling(slices=slices), count, positions) == expected


@pytest.mark.parametrize(
    ("model", "scores", "rule", "expected"),
    [
        (card(), [[0.9, 0.1], [0.3, 0.7]], "max", [0.3, 0.7]),
        (card(), [[0.9, 0.1], [0.3, 0.7]], "mean", [0.6, 0.4]),
        (card(labels=("tb", "normal")), [[0.9, 0.1], [0.3, 0.7]], "max", [0.9, 0.1]),
        (card(thresholds={"normal": 0.5}), [[0.9, 0.1], [0.3, 0.7]], "max", [0.3, 0.7]),
        (card("multilabel", FINDINGS), [[0.9, 0.1, 0.6], [0.2, 0.8, 0.3]], "max", [0.2, 0.8, 0.6]),
        # The first image is less surely normal, but only the second is called abnormal.
        (card("multiclass", FINDINGS), [[0.4, 0.3, 0.3], [0.45, 0.55, 0]], "max", [0.45, 0.55, 0]),
    ],
)
def test_pooled_scores(model, scores, rule, expected):
    assert pool_scores(model, np.array(scores), rule)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("task", "labels", "expected"),
    [
        ("multilabel", [[1, 0, 0], [0, 1, 0]], [0, 1, 0]),
        ("multilabel", [[1, 0, 0], [-1, -1, 0]], [-1, -1, 0]),
        ("multilabel", [[1, 0, 0], [-1, -1, -1]], [1, 0, 0]),
        ("multiclass", [[1, 0, 0], [0, 0, 1]], [0, 0, 1]),
        ("multiclass", [[0, 1, 0], [0, 0, 1]], [-1, -1, -1]),
    ],
)
def test_pooled_labels(task, labels, expected):
    assert pool_labels(card(task, FINDINGS), np.array(labels)).tolist() == expected
