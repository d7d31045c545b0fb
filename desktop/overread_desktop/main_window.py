from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QHelpEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from overread.domain.cases import Dataset
from overread.domain.conversation import Focus
from overread.domain.palette import DARK, Palette
from overread.operations.listing import Contents
from overread.operations.models import ModelAdded
from overread.operations.session import Session
from overread_desktop import drops, routes, theme
from overread_desktop.assistant.dock import AssistantDock
from overread_desktop.backend import Backend
from overread_desktop.dialogs.add_model.dialog import AddModelDialog
from overread_desktop.dialogs.add_studies import AddStudiesDialog
from overread_desktop.dialogs.help import HelpDialog
from overread_desktop.keys import bind_keys
from overread_desktop.pages.audit.page import AuditPage
from overread_desktop.pages.explain.page import ExplainPage
from overread_desktop.pages.monitor.page import MonitorPage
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
from overread_desktop.widgets.metric_help import explain_label
from overread_desktop.widgets.rail import Rail

_NARROWEST_PAGE = 960


class MainWindow(QMainWindow):
    """Holds the pages, and takes the user from one to the next."""

    def __init__(self, session: Session, palette: Palette = DARK) -> None:
        theme.prepare_application()
        super().__init__()
        self.setAcceptDrops(True)
        self.resize(1366, 768)
        self.backend = backend = Backend(session, self)
        backend.palette = palette
        self.overview, self.studies = OverviewPage(backend), StudiesPage(backend)
        self.audit, self.reports = AuditPage(backend), ReportsPage(backend)
        self.monitor, self.settings = MonitorPage(backend), SettingsPage(backend)
        self.explain, self.repair = ExplainPage(backend), RepairPage(backend)
        self.pages = QStackedWidget()
        # Whatever a page holds, it must not push the window off a small screen.
        self.pages.setMinimumWidth(_NARROWEST_PAGE)
        self.notice = Banner(role="", dismissable=True)
        self.job_bar = JobBar(backend)
        body = column((self.pages, 1), self.notice, self.job_bar, gap=0)
        self.assistant = AssistantDock(backend, self._in_view, partial(routes.open_step, self))
        self.assistant.hide()
        self.rail = Rail(self.all_pages, self.go_to, self.assistant.setVisible, self.open_help)
        for page in self.all_pages:
            self.pages.addWidget(page)
        self.setCentralWidget(holder(row(self.rail, (body, 1), self.assistant, gap=0)))
        backend.failed.connect(self.notice.complain)
        backend.contents_changed.connect(self._follow_theme)
        routes.connect_pages(self)
        self.keys = bind_keys(self)
        self._apply_theme()
        self.go_to(self.overview)
        self.pages.setFocus()
        import_watched(backend)

    @property
    def all_pages(self) -> tuple[Page, ...]:
        jobs = (self.audit, self.monitor, self.explain, self.repair)
        return (self.overview, self.studies, *jobs, self.reports, self.settings)

    def go_to(self, page: Page) -> None:
        self.pages.setCurrentWidget(page)
        self.rail.links[page].setChecked(True)
        # A script may have changed the workspace meanwhile.
        self.backend.refresh()

    def go_to_title(self, title: str) -> None:
        self.go_to(next((at for at in self.all_pages if at.title == title), self.overview))

    def layout_state(self) -> dict[str, str]:
        return {
            "page": self.all_pages[self.pages.currentIndex()].title,
            "assistant": "shown" if self.rail.assistant.isChecked() else "hidden",
            "guide": "shown" if self.overview.guide_toggle.isChecked() else "hidden",
            "theme": next(at for at, its in theme.PALETTES.items() if its is self.backend.palette),
        }

    def restore_layout(self, recall: Callable[[str], str]) -> None:
        self.go_to_title(recall("page"))
        self.rail.assistant.setChecked(recall("assistant") == "shown")
        self.overview.guide_toggle.setChecked(recall("guide") != "hidden")

    def open_demo(self) -> None:
        self.go_to(self.overview)
        self.overview.start_demo()

    def open_help(self) -> None:
        HelpDialog(self, self.keys).open()

    def add_tool(self, file: Path | None = None) -> None:
        AddModelDialog(self, self.backend, self._tool_added, file).open()

    def add_studies(self, folder: Path | None = None, table: Path | None = None) -> None:
        AddStudiesDialog(self, self.backend, self._studies_added, folder, table).open()

    def take_files(self, paths: Sequence[Path]) -> None:
        drops.take_files(self, paths)

    def event(self, event: QEvent) -> bool:
        # It comes up from whatever has no tip of its own.
        if isinstance(event, QHelpEvent) and explain_label(self, event):
            return True
        return super().event(event)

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

    def _follow_theme(self, contents: Contents) -> None:
        if (palette := theme.PALETTES[contents.settings.theme]) is not self.backend.palette:
            self.backend.palette = palette
            self._apply_theme()
            self.backend.palette_changed.emit()

    def _apply_theme(self) -> None:
        theme.apply_theme(self, self.backend.palette)
        self.rail.tint(self.backend.palette.muted)

    def _in_view(self) -> Focus:
        return self.all_pages[self.pages.currentIndex()].in_view()

    def _tool_added(self, model: ModelAdded) -> None:
        choose(self.audit.form.model, model.name)
        if model.warnings:
            self.notice.say("worse", " ".join(model.warnings))

    def _studies_added(self, dataset: Dataset) -> None:
        choose(self.studies.datasets, dataset.name)
        choose(self.audit.form.data, dataset.name)
        self.go_to(self.studies)
