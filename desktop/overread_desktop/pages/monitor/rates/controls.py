"""Choosing what the chart shows."""

from datetime import date
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from overread.domain.alerts import Alert
from overread.domain.inventory import Tool
from overread.domain.monitoring import Monitoring
from overread.domain.rate_series import Span, latest
from overread.domain.rate_wording import stratum_of, stratum_text
from overread.domain.results import ONLY_FINDING
from overread.domain.strata import FACTOR_TITLES, Factor
from overread.domain.wording import label_text
from overread.operations.monitoring.charting import View
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    choose,
    chooser,
    column,
    holder,
    refill,
    row,
)
from overread_desktop.widgets.wrapping import Wrapping

_SPANS = {"Last 3 months": 3, "Last 6 months": 6, "Last 12 months": 12, "Last 2 years": 24}
_ALL = 0
_ONE_LINE = 760
_MOST_VALUES = 200
_WIDEST_CHIP, _WIDEST_ITEM = 220, 360


def menu_button(text: str) -> tuple[QPushButton, QMenu]:
    widget = QPushButton(text)
    widget.setProperty("role", "menu")
    widget.setMenu(menu := QMenu(widget))
    return widget, menu


class Controls(QWidget):
    view_changed = Signal()
    span_changed = Signal()
    """The same figures serve, so nothing need be counted again."""

    def __init__(self, export: QWidget) -> None:
        super().__init__()
        self.where: dict[Factor, str] = {}
        self._strata: dict[Factor, tuple[str, ...]] = {}
        self.finding = chooser("Finding", letters=12)
        self.by = chooser("Period", (("By week", "week"), ("By month", "month")), letters=6)
        self.span = chooser("Time span", letters=11)
        self.split = chooser("Split", letters=8)
        self.split.setMaximumWidth(170)
        self.filter, self.filters = menu_button("Filter")
        self._chips = row(gap=6)
        self._chip_row = holder(row(self._chips, STRETCH))
        first = row((self.finding, 100), self.by, self.span, gap=6)
        second = row((self.split, 100), self.filter, STRETCH, export, gap=6)
        choices = Wrapping(_ONE_LINE, first, (second, 1), gap=6)
        self.setLayout(column(choices, self._chip_row, gap=6))
        for choice in (self.finding, self.by, self.split):
            choice.currentIndexChanged.connect(lambda: self.view_changed.emit())
        self.span.currentIndexChanged.connect(lambda: self.span_changed.emit())
        self.filters.aboutToShow.connect(self._fill_filters)

    def reset(self) -> None:
        """For another tool, whose findings and scanners are its own."""
        self._strata = {}
        refill(self.finding, ())
        refill(self.split, [("No split", None)])
        self.clear_filters()

    def view(self, tool: Tool) -> View:
        finding = self.finding.currentData()
        return View(
            tool=tool.name,
            finding=finding if finding in tool.holdings.findings else None,
            by=self.by.currentData(),
            where=tuple(f"{factor}={value}" for factor, value in self.where.items()),
            split_by=self.split.currentData(),
        )

    def offer(self, monitoring: Monitoring) -> None:
        self._strata, names = monitoring.strata, monitoring.tool.holdings.findings
        factors = [at for at in FACTOR_TITLES if at in self._strata or at == monitoring.split]
        splits = [(f"Split by {FACTOR_TITLES[at].lower()}", at) for at in factors]
        years = sorted({period.end.year for period in monitoring.periods}, reverse=True)
        calendar = [(str(year), year) for year in years if len(years) > 1]
        self.blockSignals(True)
        refill(self.finding, ((label_text(name), name) for name in names))
        choose(self.finding, monitoring.findings[0])
        refill(self.split, [("No split", None), *splits])
        if refill(self.span, [*_SPANS.items(), ("All results", _ALL), *calendar]):
            choose(self.span, 12)
        self.blockSignals(False)
        self.finding.setVisible(names != (ONLY_FINDING,))
        why = "The results name no scanner, site, version, patient class, sex or age that differs."
        for control in (self.split, self.filter):
            control.setEnabled(bool(factors))
            control.setToolTip("" if factors else why)

    def dates(self, monitoring: Monitoring) -> Span | None:
        return _dates(monitoring, self.span.currentData())

    def turn_to(self, alert: Alert, monitoring: Monitoring) -> None:
        """To its finding, its stratum and a span that holds it, without a signal."""
        stratum = stratum_of(alert)
        known = stratum and stratum[1] in self._strata.get(stratum[0], ())
        began = min(alert.date, alert.since or alert.date)
        self.blockSignals(True)
        self._set_where(dict([stratum]) if stratum and known else {})
        choose(self.finding, alert.finding or self.finding.currentData())
        self.split.setCurrentIndex(0)
        for choice in (self.span.currentData(), 12, 24, _ALL):
            choose(self.span, choice)
            if (span := _dates(monitoring, choice)) and span[0] <= began <= span[1]:
                break
        self.blockSignals(False)

    def clear_filters(self) -> None:
        self._set_where({})

    def filter_by(self, factor: Factor, value: str | None) -> None:
        kept = {name: old for name, old in self.where.items() if name != factor}
        self._set_where(kept if value is None else {**kept, factor: value})
        self.view_changed.emit()

    def _set_where(self, where: dict[Factor, str]) -> None:
        self.where = where
        while item := self._chips.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for factor, value in where.items():
            whole = stratum_text(factor, value)
            text = self._fitted(whole, min(_WIDEST_CHIP, 540 // len(where)))
            remove = partial(self.filter_by, factor, None)
            self._chips.addWidget(
                button(f"{text}  ×", remove, "chip", f"Remove this filter. {whole}")
            )
        self._chip_row.setVisible(bool(where))

    def _fill_filters(self) -> None:
        for old in self.filters.findChildren(QMenu):
            old.deleteLater()
        self.filters.clear()
        for factor, values in self._strata.items():
            menu = self.filters.addMenu(FACTOR_TITLES[factor])
            menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
            for value in (None, *values[:_MOST_VALUES]):
                text = "All" if value is None else self._fitted(value, _WIDEST_ITEM)
                action = menu.addAction(text.replace("&", "&&"))
                action.setCheckable(True)
                action.setChecked(self.where.get(factor) == value)
                action.triggered.connect(lambda _, at=(factor, value): self.filter_by(*at))
            if (rest := len(values) - _MOST_VALUES) > 0:
                menu.addAction(f"{rest:,} rarer ones are not listed").setEnabled(False)

    def _fitted(self, text: str, pixels: int) -> str:
        line = " ".join(text.split())
        return self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideMiddle, pixels)


def _dates(monitoring: Monitoring, choice: int) -> Span | None:
    """A choice is a number of months, or a calendar year."""
    if choice == _ALL or choice in _SPANS.values():
        return latest(monitoring, choice or None)
    return date(choice, 1, 1), date(choice, 12, 31)
