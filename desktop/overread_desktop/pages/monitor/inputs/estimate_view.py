"""Performance estimated without labels, never apart from its assumptions."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from overread.domain.expectation import ASSUMPTIONS, RATES, Estimates, Expected
from overread.domain.inventory import Tool
from overread.domain.wording import label_text
from overread.operations.drifting.estimating import EstimatePerformance, estimate
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.inputs.period_field import PeriodField
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    card,
    chooser,
    column,
    holder,
    label,
    refill,
    row,
)
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.table import Column, Table

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing

_FIGURES = {"missed": "Missed cases"} | RATES


def _text(expected: Expected, name: str) -> str:
    if getattr(expected, name).value is None:
        return "not estimable"
    return expected.missed_text if name == "missed" else expected.rate_text(name)


_COLUMNS: list[Column] = [
    ("Month", lambda at: f"{at.start:%Y-%m}{' !' * bool(at.caution)}"),
    ("Studies", lambda at: f"{at.studies:,}"),
    *((title, partial(_text, name=name)) for name, title in _FIGURES.items()),
]


class EstimateView(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._tool: Tool | None = None
        self.finding, self.period = chooser("Finding", letters=20), PeriodField("Period")
        self.banner, self.basis, self.month = Banner(), label(role="small"), label(role="small")
        self.figures = {name: (label(role="figure"), label(role="small")) for name in _FIGURES}
        self.chart, self.table = ChartView(backend, "Estimates by month"), Table("Months")
        self.chart.setMinimumHeight(170)
        tiles = (
            (card(label(f"{title}, estimated", "muted"), *self.figures[name], gap=0, margin=10), 1)
            for name, title in _FIGURES.items()
        )
        table = card(self.table, self.month, gap=2, margin=6)
        self._months = holder(row((card(self.chart, margin=6), 2), (table, 3)))
        self.answer = holder(column(row(*tiles), (self._months, 100), self.basis, STRETCH))
        controls = row(self.finding, self.period, STRETCH, gap=12)
        self.setLayout(column(controls, self.banner, (self.answer, 100), STRETCH))
        self.finding.currentIndexChanged.connect(self._ask)
        self.period.edited.connect(self._ask)
        self.table.chosen.connect(self._explain_month)

    def show_tool(self, tool: Tool) -> None:
        if self._tool and self._tool.name != tool.name:
            self.period.clear()
        self._tool = tool
        refill(self.finding, [(label_text(name), name) for name in tool.holdings.findings])
        for control in (self.finding, self.period):
            control.setEnabled(tool.holdings.has_scores)
        self._ask()

    def _ask(self) -> None:
        self._backend.forget(self)
        self.answer.hide()
        if not (self._tool and self._tool.holdings.has_scores):
            self._refuse(
                "This tool has no results with scores. Import some, or add a checkpoint's scores."
            )
            return
        self.banner.say("inconclusive", "Estimating…")
        request = EstimatePerformance(
            tool=self._tool.name, finding=self.finding.currentData(), period=self.period.period()
        )
        self._backend.fetch(self, estimate, request, self._show, self._refuse)

    def _refuse(self, reason: str) -> None:
        self.banner.say("inconclusive", "No estimate", reason)

    def _show(self, estimates: Estimates) -> None:
        finding = estimates.findings[0]
        if (whole := finding.period) is None:
            return
        headline, *assumptions = ASSUMPTIONS
        if doubt := whole.missed.not_estimable or whole.caution:
            self.banner.say("worse", f"{doubt.rstrip('.')}.", " ".join(ASSUMPTIONS))
        else:
            self.banner.say("inconclusive", headline, " ".join(assumptions))
        for name, (value, interval) in self.figures.items():
            number, _, limits = _text(whole, name).rstrip(")").partition(" (")
            value.setText(number)
            interval.setText(f"{limits} if calibration holds" * bool(limits))
        dates = f", from {whole.start} to {whole.end}" if whole.start else ""
        studies = f"{whole.studies_text}{dates}. Ranges are 95% intervals."
        self.basis.setText(
            " ".join([studies, *(at.text for at in finding.calibration), *finding.notes])
        )
        self.table.fill(_COLUMNS, finding.months[::-1])
        self._explain_month(self.table.current())
        self.chart.draw(partial(_drawing, finding.months) if finding.months else None)
        self._months.setVisible(bool(finding.months))
        self.answer.show()

    def _explain_month(self, month: Expected | None) -> None:
        why = month and (month.caution or month.missed.not_estimable)
        self.month.setText(f"{month.start:%Y-%m}: {why}" if month and why else "")
        self.month.setVisible(bool(why))


def _drawing(months: tuple[Expected, ...]) -> "Drawing":
    from overread.charts.estimate_lines import estimate_lines

    return partial(estimate_lines, months)
