from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QSplitter, QStackedWidget, QWidget

from overread.domain.alerts import Alert, AlertStatus
from overread.domain.inventory import Tool
from overread.domain.monitoring import Monitoring, Period
from overread.operations.rate_screen import RateScreen, rate_screen
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.panel import ToolPanel
from overread_desktop.pages.monitor.rates import exports
from overread_desktop.pages.monitor.rates.controls import Controls, menu_button
from overread_desktop.pages.monitor.rates.decisions import AlertNoteDialog, TriggersDialog
from overread_desktop.pages.monitor.rates.headlines import Headlines
from overread_desktop.pages.monitor.rates.obstacles import Caution, Obstacle
from overread_desktop.pages.monitor.rates.rate_view import RateView
from overread_desktop.pages.monitor.rates.side import Side
from overread_desktop.pages.monitor.rates.studies import PeriodStudiesDialog
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import card, column, holder, row, scrolling
from overread_desktop.widgets.status_line import StatusLine

_Export = Callable[[QWidget, Backend, exports.Shown, exports.OnSaved], QDialog]
_EXPORTS: dict[str, _Export] = {
    "Chart (PNG)…": exports.ExportPictureDialog,
    "Figures (CSV)…": exports.ExportTableDialog,
    "Signed report (PDF)…": exports.ExportMonitoringDialog,
}


class RatesPanel(ToolPanel):
    title = "Flag rate"
    results_wanted = Signal()
    feed_wanted = Signal()
    record_wanted = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.monitoring: Monitoring | None = None
        self.marked: str | None = None
        self._tool: Tool | None = None
        self.status, self.headlines = StatusLine(role="heading"), Headlines()
        self.export, menu = menu_button("Export")
        for text, dialog in _EXPORTS.items():
            menu.addAction(text, partial(self._export, dialog))
        self.controls, self.chart, self.side = Controls(self.export), RateView(backend), Side()
        self.caution = Caution(self.record_wanted.emit, self.feed_wanted.emit)
        self.message = Banner(role="", dismissable=True)
        self.obstacle = Obstacle(self.results_wanted.emit, self.feed_wanted.emit)
        self._scroll = scrolling(self.chart)
        split = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=10)
        parts = (self.controls, self.caution, self.message, (self._scroll, 1))
        split.addWidget(card(*parts, margin=10, gap=6))
        split.addWidget(side := card(self.side, margin=10))
        side.setMinimumWidth(260)
        split.setStretchFactor(0, 1)
        split.setSizes([880, 290])
        self._body = holder(
            column(row((self.status, 1), self.headlines, gap=10), (split, 1), gap=10)
        )
        self._stack = QStackedWidget()
        for page in (self._body, self.obstacle):
            self._stack.addWidget(page)
        self.setLayout(column(self._stack))

        self.controls.view_changed.connect(self._change_view)
        self.controls.span_changed.connect(self._draw)
        self.chart.clicked.connect(self._open)
        self.chart.moved_to.connect(lambda at: self._scroll.ensureVisible(at.x(), at.y(), 0, 70))
        self.side.alerts.chosen.connect(self._choose_alert)
        self.side.alerts.note_wanted.connect(self._note)
        self.side.triggers_wanted.connect(self._set_triggers)

    def show_tool(self, tool: Tool) -> None:
        if not (self._tool and self._tool.name == tool.name and tool.holdings.results):
            # One tool's figures must never stand under another's name.
            self.monitoring = self.marked = None
            self.controls.reset()
            self._set_current(False)
            self.obstacle.wait()
            self._stack.setCurrentWidget(self.obstacle)
        self._tool = tool
        if tool.holdings.results:
            self._fetch()
        else:
            self.backend.forget(self)
            self.obstacle.no_results(tool)

    def _change_view(self) -> None:
        self.marked = None
        self._fetch()

    def _fetch(self) -> None:
        assert self._tool
        self._set_current(False)
        self.message.hide()
        self.backend.fetch(
            self, rate_screen, self.controls.view(self._tool), self._show, self._fail
        )

    def _set_current(self, is_current: bool) -> None:
        """Whether the figures are those that the controls ask for."""
        self.export.setEnabled(is_current)
        if not is_current:
            self.chart.clear()
            self.headlines.clear()

    def _show(self, screen: RateScreen) -> None:
        self.monitoring = monitoring = screen.monitoring
        if all(alert.id != self.marked for alert in monitoring.alerts):
            self.marked = None
        self._set_current(True)
        self.status.show_status(monitoring.status)
        self.headlines.show_recent(screen.recent)
        self.controls.offer(monitoring)
        self.caution.consider(monitoring)
        self.side.show_monitoring(monitoring)
        self.side.alerts.pick_out(self.marked)
        self._stack.setCurrentWidget(self._body)
        self._draw()

    def _fail(self, message: str) -> None:
        # With a filter or a split, the controls are the way back.
        if self.monitoring and (self.controls.where or self.controls.split.currentData()):
            self.message.complain(message)
        else:
            self.monitoring = None
            self.obstacle.explain(message)
            self._stack.setCurrentWidget(self.obstacle)

    def _draw(self) -> None:
        if self.monitoring and self.export.isEnabled():
            self.chart.show_rates(
                self.monitoring, self.controls.dates(self.monitoring), self.marked
            )

    def _open(self, key: object) -> None:
        assert self.monitoring
        if isinstance(key, Period) and key.eligible:
            PeriodStudiesDialog(self, self.backend, self.monitoring, key).open()
        elif isinstance(key, tuple) and isinstance(key[0], Alert):
            # Each click goes on to the next of those that share a mark.
            ids = [alert.id for alert in key]
            following = ids.index(self.marked) + 1 if self.marked in ids else 0
            self._choose_alert(key[following % len(key)])

    def _choose_alert(self, alert: Alert) -> None:
        assert self.monitoring
        if alert.id == self.marked:
            self.marked = None
            self.controls.clear_filters()
        else:
            self.marked = alert.id
            self.controls.turn_to(alert, self.monitoring)
        self.side.setCurrentWidget(self.side.alerts)
        self.side.alerts.pick_out(self.marked)
        self._fetch()

    def _note(self, alert: Alert, status: AlertStatus) -> None:
        assert self._tool
        AlertNoteDialog(self, self.backend, self._tool.name, alert, status).open()

    def _set_triggers(self) -> None:
        assert self.monitoring
        name, current = self.monitoring.tool.name, self.monitoring.triggers[-1]
        TriggersDialog(self, self.backend, name, current).open()

    def _export(self, dialog: _Export) -> None:
        assert self.monitoring
        shown = exports.Shown(self.monitoring, self.controls.dates(self.monitoring), self.marked)
        dialog(self, self.backend, shown, partial(self.message.say, "holds")).open()
