from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from overread.domain import decline_wording as words
from overread.domain.decline import Decline
from overread.domain.inventory import Tool
from overread.domain.wording import local_time
from overread.operations.declining.labelling import (
    HeldLabels,
    LabelsAdded,
    ListLabels,
    list_labels,
    refusal_lines,
)
from overread.operations.declining.latest import earlier_declines
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.panel import ToolPanel
from overread_desktop.pages.monitor.performance.dialogs import DeclineDialog, LabelsDialog
from overread_desktop.pages.monitor.performance.outcome import outcome_view
from overread_desktop.pages.monitor.performance.review_card import REFUSALS_SHOWN, ReviewCard
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    chooser,
    column,
    empty_page,
    label,
    plain_tip,
    refill,
    row,
    scrolling,
    set_content,
)

_REVIEW_WIDTH = 310
_ADVICE = (
    "A steady flag rate cannot tell you. Labelled studies from two periods can: add a table of "
    "labels, or draw a review and read it. Then test for decline."
)


class PerformancePanel(ToolPanel):
    title = "Performance"
    repair_wanted = Signal(str, str)
    """For a tool, from a test for decline."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.tool: Tool | None = None
        self.tests: list[Decline] | None = None
        self.runs, self.findings = chooser("Test", letters=22), chooser("Finding", letters=18)
        self.notice, self.held, self.body = (
            Banner(dismissable=True),
            label(role="muted"),
            scrolling(),
        )
        self.reviews = ReviewCard(backend, self.notice)
        self.reviews.setFixedWidth(_REVIEW_WIDTH)
        self._add = button("Add labels…", self._add_labels)
        self._test = button("Test for decline…", self._new_test, "primary")
        controls = row(self.runs, self.findings, STRETCH, self._add, self._test)
        tests = column(controls, self.held, (self.body, 1))
        self.setLayout(column(self.notice, (row((tests, 1), self.reviews, gap=12), 1)))
        self.runs.currentIndexChanged.connect(self._show_test)
        self.findings.currentIndexChanged.connect(self._draw)

    @property
    def test(self) -> Decline | None:
        return next((at for at in self.tests or () if at.run == self.runs.currentData()), None)

    def show_tool(self, tool: Tool) -> None:
        if self.tool is None or tool.name != self.tool.name:
            # Another tool's verdict must never stand under this one's name.
            self.tests = None
            for control in (self.notice, self.runs, self.findings):
                control.hide()
            self.held.clear()
            self._test.setEnabled(False)
            set_content(self.body, QWidget())
        self.tool = tool
        request, complain = ListLabels(tool=tool.name), self.notice.complain
        self.backend.fetch(self, earlier_declines, request, self._offer, complain)
        self.backend.fetch(self.held, list_labels, request, self._show_labels, complain)
        self.reviews.show_tool(tool)

    def _show_labels(self, held: HeldLabels) -> None:
        self.held.setText(words.labels_text(held.labels))
        ready = bool(held.labels and self.tool and self.tool.holdings.results)
        self._test.setEnabled(ready)
        self._test.setToolTip(plain_tip("" if ready else "It needs results, and labels for some."))

    def _offer(self, tests: list[Decline]) -> None:
        if tests == self.tests:
            return
        self.tests = tests
        titles = (f"{local_time(at.at)}: {words.VERDICT_WORDS[at.verdict].lower()}" for at in tests)
        refill(self.runs, [])
        refill(self.runs, zip(titles, (at.run for at in tests), strict=True))
        self.runs.setVisible(bool(tests))
        self._show_test()

    def _show_test(self) -> None:
        if (test := self.test) is None:
            set_content(self.body, empty_page("Has this tool got worse?", _ADVICE))
            return
        fallen = {row.finding for row in test.results if row.verdict == "declined"}
        names = list(dict.fromkeys(row.finding for row in test.results))
        titles = (words.finding_title(at) + ": declined" * (at in fallen) for at in names)
        refill(self.findings, zip(titles, names, strict=True))
        self.findings.setVisible(len(names) > 1)
        self.findings.blockSignals(True)
        self.findings.setCurrentIndex(names.index(words.foremost_finding(test)))
        self.findings.blockSignals(False)
        self._draw()

    def _draw(self) -> None:
        if test := self.test:
            repair = partial(self.repair_wanted.emit, test.tool, test.run)
            view = outcome_view(self.backend, test, self.findings.currentData(), repair)
            set_content(self.body, view)

    def _add_labels(self) -> None:
        def announce(added: LabelsAdded) -> None:
            detail = [*refusal_lines(added.refused, REFUSALS_SHOWN), *added.warnings]
            stale = " Test again to use them." * bool(self.tests and added.added + added.replaced)
            self.notice.say("worse" if detail else "holds", added.text + stale, "\n".join(detail))

        if self.tool:
            LabelsDialog(self, self.backend, self.tool, announce).open()

    def _new_test(self) -> None:
        if self.tool:
            self.notice.hide()
            DeclineDialog(self, self.backend, self.tool, self.held.text()).open()
