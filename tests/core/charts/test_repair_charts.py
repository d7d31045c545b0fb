from functools import partial

import pytest

from overread.charts.before_after import before_after, before_after_height
from overread.charts.canvas import render
from overread.charts.training_curves import training_curves
from overread.domain.audit import Estimate
from overread.domain.gate import Change
from overread.domain.palette import LIGHT
from overread.domain.training import Curve, CurvePoint

CURVE = Curve(
    steps=40,
    start={"old": 0.95, "new": 0.4},
    points=(
        CurvePoint(step=10, loss=0.9),
        CurvePoint(step=20, loss=0.5, selection={"old": 0.94, "new": 0.8}),
        CurvePoint(step=30, loss=0.4),
    ),
)


def drawn(chart, inches):
    figures = []
    render(
        lambda figure, palette: figures.append(figure) or chart(figure, palette), inches, 72, LIGHT
    )
    return figures[0]


def estimate(value, spread=0.04):
    if value is None:
        return Estimate(n=0, patients=0, not_estimable="no study has the finding")
    return Estimate(value=value, low=value - spread, high=value + spread, n=80, patients=70)


def change(population, metric, before, after, label="effusion"):
    return Change(
        population=population,
        data="site",
        split="test",
        label=label,
        metric=metric,
        before=estimate(before),
        after=estimate(after),
        change=estimate(None if after is None else after - before),
    )


def test_a_curve_starts_before_the_first_step_and_marks_the_kept_one():
    figure = drawn(partial(training_curves, CURVE, 20), (7, 2.5))
    lines = {at.get_gid(): at.get_xydata().tolist() for axes in figure.axes for at in axes.lines}
    assert lines["loss"] == [[10, 0.9], [20, 0.5], [30, 0.4]]
    assert lines["new"] == [[0, 0.4], [20, 0.8]]
    assert figure.axes[1].get_ylim()[0] < 0.4
    names = [text.get_text() for text in figure.legends[0].texts]
    assert names == ["Old cases", "New cases", "Kept: step 20"]


def test_a_curve_without_points_says_so():
    figure = drawn(partial(training_curves, Curve(steps=5), None), (7, 2.5))
    assert [text.get_text() for text in figure.axes[1].texts] == ["Not checked yet"]


def test_before_and_after_read_true_against_the_axis():
    changes = [
        change("old", "specificity", 0.9, 0.7),
        change("new", "sensitivity", None, None),
        change("old", "auroc", 0.9, 0.9),
        change("old", "balanced_accuracy", 0.5, 0.75, label=None),
    ]
    (axes,) = drawn(partial(before_after, changes), (7.5, before_after_height(changes))).axes
    places = {text.get_text(): text.get_position()[0] for text in axes.texts}

    def read(name):
        points = [x for line in axes.lines if line.get_gid() == name for x in line.get_xdata()]
        return [(x - places["0%"]) / (places["100%"] - places["0%"]) for x in points]

    assert read("before") == pytest.approx([0.5, 0.9])
    assert read("after interval") == pytest.approx([0.71, 0.79, 0.66, 0.74])
    assert {"+25.0 (+21.0 to +29.0)", "▼ −20.0 (−24.0 to −16.0)", "not estimable"} < set(places)
    assert "Old cases (site, split test): 80 studies of 70 patients" in places
