from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QSlider

from overread.domain import audit_wording, catalogue, wording
from overread.domain.audit_run import Audit
from overread.domain.plan import CLEAN, Condition
from overread.operations.viewing import AuditScores, telling_condition
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.changed_cases import ChangedCases
from overread_desktop.widgets.basics import choose, chooser, column, label, refill, row
from overread_desktop.widgets.chart_view import ChartView

if TYPE_CHECKING:
    from overread.charts.canvas import Drawing


class ShiftDetail(QFrame):
    """One shift: its curve, a level slider, and the cases that the level flipped."""

    level_changed = Signal(object)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.setObjectName("card")
        self._subject: tuple[Audit, AuditScores, str] | None = None
        self._sweep: list[Condition] = []
        self.shift, self.measure = chooser("Shift"), chooser("Metric")
        self.curve = ChartView(backend, "The chosen metric at each level")
        self.curve.setMinimumHeight(130)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Level")
        self.level = label(role="strong", wrap=False)
        self.level.setMinimumWidth(120)
        self.level.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.figures = label(role="small")
        self.cases = ChangedCases(backend)
        self.setLayout(
            column(
                row((self.shift, 6), (self.measure, 7)),
                (self.curve, 3),
                row(label("Level", "muted"), (self.slider, 1), self.level),
                self.figures,
                (self.cases, 7),
                gap=4,
                margin=10,
            )
        )
        self.shift.activated.connect(self._choose_worst_level)
        self.measure.activated.connect(self._draw_curve)
        self.slider.valueChanged.connect(self._slide)
        self.curve.clicked.connect(lambda at: self.slider.setValue(self._sweep.index(at)))

    def show_audit(self, scores: AuditScores, finding: str) -> None:
        audit = scores.audit
        self._subject = (audit, scores, finding)
        names = [cells[0].shift for cells in audit.grid(finding)]
        refill(self.shift, ((catalogue.shift(name).title, name) for name in names))
        measured = {result.metric for result in audit.results}
        together = " and ".join(catalogue.metric(name).title.lower() for name in audit.main_metrics)
        others = [at for at in audit.plan.metrics if at.name in measured - {*audit.main_metrics}]
        refill(
            self.measure,
            [(together.capitalize(), ""), *((wording.metric_title(at), at.name) for at in others)],
        )
        self.curve.setToolTip(audit_wording.curve_caption(audit))
        self.shift.setCurrentIndex(0)
        self._sweep = []
        self._choose_worst_level()

    def show_condition(self, condition: Condition) -> None:
        assert self._subject
        audit, scores, finding = self._subject
        choose(self.shift, condition.shift)
        if condition not in self._sweep:
            self._sweep = audit.plan.sweep(condition.shift)
            self._draw_curve()
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(self._sweep) - 1)
        self.slider.setValue(self._sweep.index(condition))
        self.slider.blockSignals(False)
        self._describe(condition)
        self.cases.show_gallery(scores, finding, condition)

    def _choose_worst_level(self) -> None:
        assert self._subject
        audit, _, finding = self._subject
        self.show_condition(telling_condition(audit, self.shift.currentData(), finding))

    def _metrics(self) -> tuple[str, ...]:
        assert self._subject
        chosen = self.measure.currentData()
        return (chosen,) if chosen else self._subject[0].main_metrics

    def _draw_curve(self) -> None:
        assert self._subject
        audit, _, finding = self._subject
        self.curve.draw(partial(_curve, audit, self.shift.currentData(), finding, self._metrics()))
        if self.slider.value() < len(self._sweep):
            self._describe(self._sweep[self.slider.value()])

    def _slide(self, position: int) -> None:
        assert self._subject
        _, scores, finding = self._subject
        self._describe(self._sweep[position])
        self.cases.show_level(scores, finding, self._sweep[position])

    def _describe(self, condition: Condition) -> None:
        assert self._subject
        audit, _, finding = self._subject
        shift = catalogue.shift(self.shift.currentData())
        text = shift.level_text(condition.level) or "applied"
        self.level.setText("unchanged" if condition == CLEAN else text)
        results = (
            audit.result(condition, finding, metric) or audit.result(condition, None, metric)
            for metric in (() if condition in audit.untested else self._metrics())
        )
        self.figures.setText(
            "    ".join(
                f"{catalogue.metric(at.metric).title} {wording.figure(at, at.metric)}, n {at.n:,}"
                for at in results
                if at
            )
        )
        self.level_changed.emit(condition)


def _curve(audit: Audit, shift: str, finding: str, metrics: tuple[str, ...]) -> "Drawing":
    from overread.charts.curve import curve

    return partial(curve, audit, shift, finding, metrics, named=False)
