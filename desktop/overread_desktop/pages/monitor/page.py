from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget

from overread.domain.conversation import Focus
from overread.domain.inventory import Tool
from overread.operations.listing import Contents
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.acceptance.panel import AcceptancePanel
from overread_desktop.pages.monitor.feed.panel import FeedPanel
from overread_desktop.pages.monitor.inputs.panel import InputsPanel
from overread_desktop.pages.monitor.panel import ToolPanel
from overread_desktop.pages.monitor.performance.panel import PerformancePanel
from overread_desktop.pages.monitor.rates.panel import RatesPanel
from overread_desktop.pages.monitor.record.panel import RecordPanel
from overread_desktop.pages.page import Page
from overread_desktop.widgets.basics import STRETCH, button, choose, chooser, empty_page, refill
from overread_desktop.widgets.chart_view import warm_up


class MonitorPage(Page):
    results_wanted = Signal(str)
    """For the named tool, or with no name for a new one."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Monitor")
        self.tools = chooser("Tool", letters=28)
        self.rates, self.inputs = RatesPanel(backend), InputsPanel(backend)
        self.performance, self.acceptance = PerformancePanel(backend), AcceptancePanel(backend)
        self.feed, self.record = FeedPanel(backend), RecordPanel(backend)
        self.tabs = QTabWidget()
        panels = (self.rates, self.inputs, self.performance, self.acceptance, self.feed)
        for panel in (*panels, self.record):
            self.tabs.addTab(panel, panel.title)
        self._known: dict[str, Tool] = {}
        self._shown: dict[ToolPanel, Tool] = {}
        self._import = button("Import results", self.import_results)
        empty = empty_page(
            "Watch a deployed tool",
            "Import what a tool has reported, as a table, HL7 messages or DICOM structured "
            "reports. Overread charts its flag rate against last year. No weights are needed.",
            button("Import results", self.import_results, "primary"),
        )
        self.arrange((self.tools, STRETCH, self._import), self.tabs, empty)
        backend.contents_changed.connect(
            lambda _: warm_up(backend), Qt.ConnectionType.SingleShotConnection
        )
        self.tools.currentIndexChanged.connect(self._show_tool)
        self.tabs.currentChanged.connect(self._show_tool)
        self.rates.results_wanted.connect(self.import_results)
        self.rates.feed_wanted.connect(lambda: self.tabs.setCurrentWidget(self.feed))
        self.rates.record_wanted.connect(lambda: self.tabs.setCurrentWidget(self.record))

    def in_view(self) -> Focus:
        return Focus(tool=self.tools.currentData())

    def open_tool(self, name: str, panel: ToolPanel | None = None) -> None:
        choose(self.tools, name)
        self.tabs.setCurrentWidget(panel or self.rates)

    def show_contents(self, contents: Contents) -> None:
        tools = (tool for tool in contents.deployed_first if not contents.candidate(tool.name))
        self._known = {tool.name: tool for tool in tools}
        refill(self.tools, [(name, name) for name in self._known])
        self.set_empty(not self._known)
        for control in (self.tools, self._import):
            control.setVisible(bool(self._known))
        self._show_tool()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_tool()

    def import_results(self) -> None:
        self.results_wanted.emit(self.tools.currentData() or "")

    def _show_tool(self) -> None:
        panel, tool = self.tabs.currentWidget(), self._known.get(self.tools.currentData())
        if not (self.isVisible() and tool and isinstance(panel, ToolPanel)):
            return
        if self._shown.get(panel) != tool:
            self._shown[panel] = tool
            panel.show_tool(tool)
