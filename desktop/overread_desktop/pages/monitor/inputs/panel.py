from PySide6.QtWidgets import QButtonGroup, QStackedWidget

from overread.domain.audit import Verdict
from overread.domain.inventory import Tool
from overread.operations.drifting.feeding import ScoresFed
from overread.operations.drifting.latest import OpenDrift, OpenedDrift, open_drift
from overread.operations.listing import Contents
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.inputs.dialogs import CompareDialog, FeedDialog
from overread_desktop.pages.monitor.inputs.drift_view import DriftView
from overread_desktop.pages.monitor.inputs.estimate_view import EstimateView
from overread_desktop.pages.monitor.panel import ToolPanel
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    column,
    empty_page,
    label,
    row,
    scrolling,
)

_NO_IMAGES = "The workspace holds no images."
_NO_WEIGHTS = "Scoring needs this tool’s weights."


class InputsPanel(ToolPanel):
    title = "Inputs"

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._tool: Tool | None = None
        self._opened: OpenedDrift | None = None
        self.drift, self.estimate = DriftView(backend), EstimateView(backend)
        self.fed, self.obstacle = Banner(dismissable=True), label(role="small", wrap=False)
        self.compare = button("Compare images…", self._compare, "primary")
        self.feed = button("Add a checkpoint’s scores…", self._feed)
        self._images = button("Input drift", self._show_part, "tool")
        self._estimates = button("Estimate without labels", self._show_part, "tool")
        parts = QButtonGroup(self)
        for part in (self._images, self._estimates):
            part.setCheckable(True)
            parts.addButton(part)
        self._images.setChecked(True)
        self._waiting = label()
        self._no_images = empty_page(
            "No images to compare",
            "Input drift is measured on images, not on results. Export some from a time when the "
            "tool was known to work, and some recent ones, and add them on the Studies page.",
        )
        self._not_yet = empty_page(
            "Have the images changed?",
            "Press Compare images to set recent studies against a reference. You will see what "
            "differs in their headers, appearance and scores, and which images are most unusual.",
        )
        self._drift_page, self._estimate_page = scrolling(self.drift), scrolling(self.estimate)
        self._stack = QStackedWidget()
        empties = (self._waiting, self._no_images, self._not_yet)
        for page in (*empties, self._drift_page, self._estimate_page):
            self._stack.addWidget(page)
        bar = row(self._images, self._estimates, STRETCH, self.obstacle, self.feed, self.compare)
        self.setLayout(column(bar, self.fed, (self._stack, 1)))
        backend.contents_changed.connect(self._follow_data_sets)
        self._data_sets: list[str] = []

    def show_tool(self, tool: Tool) -> None:
        if self._tool is None or self._tool.name != tool.name:
            self._opened = None
            self.fed.hide()
        self._tool = tool
        contents = self.backend.contents
        self._data_sets = [at.name for at in contents.datasets] if contents else []
        self.compare.setEnabled(bool(self._data_sets))
        self.feed.setEnabled(bool(self._data_sets) and tool.has_model)
        lacking = _NO_IMAGES if not self._data_sets else "" if tool.has_model else _NO_WEIGHTS
        self.obstacle.setText(lacking)
        self._show_part()

    def _follow_data_sets(self, contents: Contents) -> None:
        """Adding images does not change the tool, so nothing else would show the panel again."""
        if self._tool and [at.name for at in contents.datasets] != self._data_sets:
            for tool in (at for at in contents.tools if at.name == self._tool.name):
                self.show_tool(tool)

    def _show_part(self) -> None:
        self.backend.forget(self)
        if self._tool is None:
            return
        if self._estimates.isChecked():
            self._stack.setCurrentWidget(self._estimate_page)
            self.estimate.show_tool(self._tool)
            return
        self._stack.setCurrentWidget(self._drift_page if self._opened else self._waiting)
        self.backend.fetch(self, open_drift, OpenDrift(tool=self._tool.name), self._show_drift)

    def _show_drift(self, opened: OpenedDrift | None) -> None:
        if opened and opened != self._opened:
            self.drift.show_drift(opened)
        self._opened = opened
        empty = self._not_yet if self._data_sets else self._no_images
        self._stack.setCurrentWidget(self._drift_page if opened else empty)

    def _compare(self) -> None:
        if self._tool and (contents := self.backend.contents):
            self._images.click()
            reference = self._opened.drift.reference if self._opened else None
            CompareDialog(self, self.backend, contents, self._tool, reference).open()

    def _feed(self) -> None:
        if self._tool and (contents := self.backend.contents):
            FeedDialog(self, self.backend, contents, self._tool, self._tell_of).open()

    def _tell_of(self, fed: ScoresFed) -> None:
        verdict: Verdict = "worse" if fed.warnings else "inconclusive"
        self.fed.say(verdict, fed.headline(), " ".join(fed.warnings))
