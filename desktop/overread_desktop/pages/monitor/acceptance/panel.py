from PySide6.QtWidgets import QWidget

from overread.domain.acceptance import Acceptance, EarlierRun
from overread.domain.acceptance_wording import heading
from overread.domain.inventory import Tool
from overread.domain.wording import join, local_time
from overread.operations.accepting.accepting import ShowAcceptance, show_acceptance
from overread.operations.accepting.criteria import AcceptanceHistory, ShowCriteria, show_criteria
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import sign_run
from overread_desktop.pages.monitor.acceptance.dialogs import AcceptDialog, CriteriaDialog
from overread_desktop.pages.monitor.acceptance.outcome import outcome_view
from overread_desktop.pages.monitor.panel import ToolPanel
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    choose,
    chooser,
    column,
    empty_page,
    plain_tip,
    refill,
    row,
    scrolling,
    set_content,
)

_NO_RESULTS = "Import the tool's results first. An acceptance test compares them with your labels."


class AcceptancePanel(ToolPanel):
    title = "Acceptance"

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.tool: Tool | None = None
        self.history: AcceptanceHistory | None = None
        self.test: Acceptance | None = None
        self.runs, self.findings = chooser("Test", letters=30), chooser("Finding", letters=16)
        self.notice = Banner(dismissable=True)
        self.body = scrolling()
        self._fix = button("Set criteria…", self._fix_criteria)
        self._export = button("Export signed PDF", self._sign)
        self._new = button("New test…", self._new_test, "primary")
        controls = row(self.runs, self.findings, STRETCH, self._fix, self._export, self._new)
        self.setLayout(column(controls, self.notice, (self.body, 1)))
        self.runs.currentIndexChanged.connect(self._fetch_test)
        self.findings.currentIndexChanged.connect(self._draw)
        self._match_controls()

    def show_tool(self, tool: Tool) -> None:
        if self.tool is None or tool.name != self.tool.name:
            # Another tool's verdict must never stand under this one's name.
            self.history = self.test = None
            self.backend.forget(self.runs)
            self.notice.hide()
            refill(self.runs, [])
            set_content(self.body, QWidget())
        self.tool = tool
        self._match_controls()
        request = ShowCriteria(tool=tool.name)
        self.backend.fetch(self, show_criteria, request, self._show_history, self.notice.complain)

    def _show_history(self, history: AcceptanceHistory) -> None:
        has_new_run = self.history is None or history.runs != self.history.runs
        self.history = history
        refill(self.runs, [(_title(run), run.run) for run in reversed(history.runs)])
        if not history.runs:
            self.test = None
            set_content(self.body, self._advice(history))
        elif has_new_run:
            self.runs.setCurrentIndex(0)
            self._fetch_test()
        self._match_controls()

    def _fetch_test(self) -> None:
        if run := self.runs.currentData():
            self.test = None
            set_content(self.body, QWidget())
            self._match_controls()
            request = ShowAcceptance(run=run)
            self.backend.fetch(
                self.runs, show_acceptance, request, self._show, self.notice.complain
            )

    def _show(self, test: Acceptance) -> None:
        self.test = test
        refill(self.findings, [(heading(name), name) for name in test.findings])
        self.findings.blockSignals(True)
        if unmet := [check for check in test.criteria if check.verdict == test.verdict != "pass"]:
            choose(self.findings, unmet[0].label)
        self.findings.blockSignals(False)
        self._draw()
        self._match_controls()

    def _draw(self) -> None:
        if self.test:
            view = outcome_view(self.backend, self.test, self.findings.currentData())
            set_content(self.body, view)

    def _match_controls(self) -> None:
        has_results = bool(self.tool and self.tool.holdings.results)
        self.runs.setVisible(self.runs.count() > 0)
        self.findings.setVisible(bool(self.test and self.test.findings[1:]))
        self._fix.setEnabled(self.history is not None)
        self._export.setEnabled(self.test is not None)
        self._export.setToolTip(plain_tip("" if self.test else "Run a test first."))
        self._new.setEnabled(self.history is not None and has_results)
        self._new.setToolTip(plain_tip("" if has_results else _NO_RESULTS))

    def _advice(self, history: AcceptanceHistory) -> QWidget:
        steps = (
            "First set the criteria, such as sensitivity of at least 85%. Then test the tool "
            "against a table of your own labels, for a pass, a fail, or the number of cases needed."
        )
        if fixed := history.in_force:
            steps = (
                f"Fixed on {local_time(fixed.set_at)}: {join(list(map(str, fixed.require)))}. "
                "Choose New test, and give a table of your own labels."
            )
        if not (self.tool and self.tool.holdings.results):
            steps = f"{_NO_RESULTS} You can set the criteria now."
        return empty_page("Is this tool good enough here?", steps)

    def _fix_criteria(self) -> None:
        if self.tool and self.history:
            CriteriaDialog(self, self.backend, self.tool, self.history).open()

    def _new_test(self) -> None:
        if self.tool and self.history:
            self.notice.hide()
            AcceptDialog(self, self.backend, self.tool, self.history).open()

    def _sign(self) -> None:
        if self.test:
            sign_run(self, self.backend, self.notice, self.test.run, "acceptance", has_images=False)


def _title(run: EarlierRun) -> str:
    version = f", version {run.version}" if run.version else ""
    return f"{local_time(run.created_at)}{version}: {run.verdict or 'no verdict'}"
