from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from overread.domain.cases import Dataset
from overread.domain.conversation import Focus, Step
from overread.domain.runs import SignedReport
from overread.operations.demo import RunDemo, run_demo
from overread.operations.listing import Contents
from overread.operations.models import ModelAdded
from overread.operations.session import Session
from overread_desktop import theme
from overread_desktop.assistant.dock import AssistantDock
from overread_desktop.backend import Backend
from overread_desktop.dialogs.add_model.dialog import AddModelDialog
from overread_desktop.dialogs.add_model.file_step import is_model
from overread_desktop.dialogs.add_studies import STUDY_SUFFIXES, TABLE_SUFFIXES, AddStudiesDialog
from overread_desktop.dialogs.export_report import ExportReportDialog
from overread_desktop.pages.audit.page import AuditPage
from overread_desktop.pages.explain.page import ExplainPage
from overread_desktop.pages.monitor.feed.source_field import MESSAGE_SUFFIXES
from overread_desktop.pages.monitor.page import MonitorPage
from overread_desktop.pages.monitor.panel import ToolPanel
from overread_desktop.pages.monitor.watching import import_watched
from overread_desktop.pages.overview import OverviewPage
from overread_desktop.pages.page import Page
from overread_desktop.pages.repair.page import RepairPage
from overread_desktop.pages.reports.page import ReportsPage
from overread_desktop.pages.settings import SettingsPage
from overread_desktop.pages.studies.page import StudiesPage
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import choose, column, holder, row
from overread_desktop.widgets.job_bar import JobBar
from overread_desktop.widgets.rail import Rail

_PAGES_BESIDE_THE_ASSISTANT = 960


class MainWindow(QMainWindow):
    """Holds the pages, and takes the user from one to the next."""

    def __init__(self, session: Session) -> None:
        theme.prepare_application()
        super().__init__()
        self.setWindowTitle("Overread")
        self.setWindowIcon(theme.icon("overread"))
        self.setAcceptDrops(True)
        self.resize(1366, 768)
        self.backend = backend = Backend(session, self)
        self.overview, self.studies = OverviewPage(backend), StudiesPage(backend)
        self.audit, self.reports = AuditPage(backend), ReportsPage(backend)
        self.monitor, self.settings = MonitorPage(backend), SettingsPage(backend)
        self.explain, self.repair = ExplainPage(backend), RepairPage(backend)
        self.pages = QStackedWidget()
        self.notice = Banner(role="", dismissable=True)
        self.job_bar = JobBar(backend)
        body = column((self.pages, 1), self.notice, self.job_bar, gap=0)
        self.assistant = AssistantDock(backend, self._in_view, self._open_step)
        self.assistant.hide()
        self.rail = Rail(self._all_pages, self.go_to, self._show_assistant)
        self.links = self.rail.links
        for page in self._all_pages:
            self.pages.addWidget(page)
        self.setCentralWidget(holder(row(self.rail, (body, 1), self.assistant, gap=0)))
        self._connect()
        self._apply_theme()
        self.go_to(self.overview)
        self.pages.setFocus()
        import_watched(backend)

    def go_to(self, page: Page) -> None:
        self.pages.setCurrentWidget(page)
        self.links[page].setChecked(True)
        # A script may have changed the workspace meanwhile.
        self.backend.refresh()

    def open_demo(self) -> None:
        self.backend.start("Demo", run_demo, RunDemo(), lambda result: self._open_run(result.run))

    def add_tool(self, file: Path | None = None) -> None:
        AddModelDialog(self, self.backend, self._tool_added, file).open()

    def add_studies(self, folder: Path | None = None, table: Path | None = None) -> None:
        AddStudiesDialog(self, self.backend, self._studies_added, folder, table).open()

    def take_files(self, paths: Sequence[Path]) -> None:
        def first(suffixes: tuple[str, ...]) -> Path | None:
            return next((path for path in paths if path.suffix.lower() in suffixes), None)

        is_monitoring = self.pages.currentWidget() is self.monitor
        if first(MESSAGE_SUFFIXES) or (is_monitoring and first(TABLE_SUFFIXES)):
            tool = self.monitor.tools.currentData() if is_monitoring else ""
            self.monitor.feed.open_import(tool or "", files=paths)
            return
        checkpoint = next(filter(is_model, paths), None)
        paths = [path for path in paths if not is_model(path)]
        folders = (path for path in paths if path.is_dir() or path.name.upper() == "DICOMDIR")
        folder, table = next(folders, None) or first(STUDY_SUFFIXES), first(TABLE_SUFFIXES)
        pdf = first((".pdf",))
        if folder or table:
            self.add_studies(folder, table)
        if checkpoint:
            self.add_tool(checkpoint)
        if pdf:
            self.go_to(self.reports)
            self.reports.check(pdf)
        if not (folder or table or checkpoint or pdf):
            self.notice.complain(
                "Drop a folder or archive of studies, a label table, a checkpoint or a report."
            )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            # Never accept a move: the source would then delete the user's files.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        urls = event.mimeData().urls()
        self.take_files([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.backend.close()

    @property
    def _all_pages(self) -> tuple[Page, ...]:
        jobs = (self.audit, self.monitor, self.explain, self.repair)
        return (self.overview, self.studies, *jobs, self.reports, self.settings)

    def _connect(self) -> None:
        self.backend.failed.connect(self.notice.complain)
        self.backend.contents_changed.connect(self._follow_theme)
        self.overview.demo_wanted.connect(self.open_demo)
        self.overview.tool_wanted.connect(self.add_tool)
        self.overview.audit_wanted.connect(self._start_audit)
        self.overview.result_wanted.connect(self._open_run)
        self.overview.monitor_wanted.connect(self._open_tool)
        self.overview.results_wanted.connect(self.monitor.feed.open_import)
        self.monitor.results_wanted.connect(self.monitor.feed.open_import)
        self.monitor.feed.imported.connect(lambda name: self._open_tool(name, self.monitor.feed))
        self.monitor.feed.chart_wanted.connect(
            lambda: self.monitor.tabs.setCurrentWidget(self.monitor.rates)
        )
        self.reports.monitor_wanted.connect(lambda: self.go_to(self.monitor))
        self.studies.studies_wanted.connect(self.add_studies)
        self.audit.form.tool_wanted.connect(self.add_tool)
        self.audit.form.studies_wanted.connect(self.add_studies)
        self.audit.export_wanted.connect(self._export)
        self.reports.audit_wanted.connect(lambda: self.go_to(self.audit))
        self.explain.tool_wanted.connect(self.add_tool)
        self.explain.studies_wanted.connect(self.add_studies)
        audit, repair = self.audit, self.repair
        for wanted, fill, page in (
            (audit.results.repair_wanted, repair.start_from_audit, repair),
            (self.monitor.performance.repair_wanted, repair.start_from_decline, repair),
            (self.overview.repair_wanted, repair.open_run, repair),
            (repair.results.comparison_wanted, audit.open_comparison, audit),
            (repair.train.audit_wanted, audit.start_for, audit),
        ):
            wanted.connect(fill)
            wanted.connect(lambda *_, page=page: self.go_to(page))
        repair.ended_unseen.connect(self.notice.say)
        repair.start.tool_wanted.connect(lambda: self.go_to(self.overview))

    def _follow_theme(self, contents: Contents) -> None:
        if (palette := theme.PALETTES[contents.settings.theme]) is not self.backend.palette:
            self.backend.palette = palette
            self._apply_theme()
            self.backend.palette_changed.emit()

    def _apply_theme(self) -> None:
        theme.apply_theme(self, self.backend.palette)
        self.rail.tint(self.backend.palette.muted)

    def _show_assistant(self, shown: bool) -> None:
        # The pages give way, or the window would outgrow a small screen.
        self.pages.setMinimumWidth(_PAGES_BESIDE_THE_ASSISTANT if shown else 0)
        self.assistant.setVisible(shown)

    def _in_view(self) -> Focus:
        page = self.pages.currentWidget()
        return page.in_view() if isinstance(page, Page) else Focus()

    def _open_step(self, step: Step) -> bool:
        """False if no page lists its run."""
        if (contents := self.backend.contents) and step.run:
            for page, listed in (
                (self.audit, contents.audits),
                (self.explain, contents.explanations),
                (self.repair, contents.repairs),
            ):
                if step.run in [each.run for each in listed]:
                    page.open_run(step.run)
                    self.go_to(page)
                    return True
        return False

    def _tool_added(self, model: ModelAdded) -> None:
        choose(self.audit.form.model, model.name)
        if model.warnings:
            self.notice.say("worse", " ".join(model.warnings))

    def _studies_added(self, dataset: Dataset) -> None:
        choose(self.studies.datasets, dataset.name)
        choose(self.audit.form.data, dataset.name)
        self.go_to(self.studies)

    def _open_tool(self, name: str, panel: ToolPanel | None = None) -> None:
        self.monitor.open_tool(name, panel)
        self.go_to(self.monitor)

    def _start_audit(self, model: str) -> None:
        self.audit.start_for(model)
        self.go_to(self.audit)

    def _open_run(self, run: str) -> None:
        self.audit.open_run(run)
        self.go_to(self.audit)

    def _export(self, run: str) -> None:
        def show(report: SignedReport) -> None:
            self.reports.announce(report)
            self.go_to(self.reports)

        ExportReportDialog(self, self.backend, run, show).open()
