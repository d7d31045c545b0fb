"""The newest comparison of a tool's inputs."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from overread.domain.audit import Estimate
from overread.domain.drift import DRIFT_SIGNS, RULE_TEXT, Difference
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.wording import local_time
from overread.operations.drifting.latest import OpenedDrift
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.inputs.gallery import Gallery
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import card, column, label, row
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.table import Column, Table

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing


def _share(estimate: Estimate | None) -> str:
    return "" if estimate is None or estimate.value is None else f"{estimate.value:.1%}"


_COLUMNS: list[Column] = [
    ("Measure", lambda at: at.title),
    (
        "Verdict",
        lambda at: f"{VERDICT_SIGNS['worse']} " * (at.outcome == "changed") + at.outcome_text,
    ),
    ("Reference", lambda at: _share(at.reference)),
    ("Current", lambda at: _share(at.current)),
    ("Share of images", lambda at: at.what or at.not_estimable),
]


class DriftView(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.verdict, self.sides, self.notes = Banner(), label(role="muted"), label(role="small")
        self.table, self.gallery = Table("What changed"), Gallery(backend)
        self.measure, self.evidence = label(role="strong"), label(role="small")
        self.chart = ChartView(backend, "Reference against current")
        self.chart.setMinimumHeight(185)
        detail = card(self.measure, self.evidence, (self.chart, 1), gap=2, margin=10)
        self.setLayout(
            column(
                self.verdict,
                self.sides,
                (row((card(self.table, margin=6), 5), (detail, 3)), 1),
                self.gallery,
                self.notes,
            )
        )
        self.table.chosen.connect(self._show_difference)

    def show_drift(self, opened: OpenedDrift) -> None:
        drift = opened.drift
        self.verdict.say(DRIFT_SIGNS[drift.verdict], drift.headline, drift.summary)
        self.sides.setText(f"Reference: {drift.reference.text}.  Current: {drift.current.text}.")
        compared = f"Compared {local_time(drift.created_at)}."
        self.notes.setText(" ".join((compared, drift.method, RULE_TEXT, *drift.notes)))
        self.table.fill(_COLUMNS, drift.differences)
        self._show_difference(self.table.current())
        self.gallery.show_drift(opened)

    def _show_difference(self, difference: Difference | None) -> None:
        if difference is None:
            return
        self.measure.setText(f"{difference.title}: {difference.outcome_text.lower()}")
        self.evidence.setText(f"{difference.text[0].upper()}{difference.text[1:]}.")
        self.chart.draw(partial(_drawing, difference) if difference.levels else None)


def _drawing(difference: Difference) -> "Drawing":
    from overread.charts.drift_bars import drift_bars

    return partial(drift_bars, difference)
