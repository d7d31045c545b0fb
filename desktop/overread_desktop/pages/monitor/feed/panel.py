from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from overread.domain.imports import Imported, ImportKind, PastImport
from overread.domain.inventory import Tool
from overread.domain.wording import local_time
from overread.operations.drifting.feeding import ScoresFed
from overread.operations.results.history import ShowHistory, UndoImport, Undone, undo_import
from overread.operations.results.viewing import FeedState, show_feed
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.feed import cards
from overread_desktop.pages.monitor.feed.dialog import ImportDialog
from overread_desktop.pages.monitor.feed.outcome import Outcome
from overread_desktop.pages.monitor.inputs.dialogs import FeedDialog
from overread_desktop.pages.monitor.panel import ToolPanel
from overread_desktop.pages.monitor.watching import WatchedFolder
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    confirm,
    holder,
    label,
    row,
    scrolling,
)
from overread_desktop.widgets.table import Column, Table

_HISTORY: tuple[Column, ...] = (
    ("When", lambda at: local_time(at.imported_at)),
    ("Added", lambda at: "Undone" if at.undone_at else f"{at.added:,}"),
    ("Corrected", lambda at: None if at.undone_at else f"{at.corrected:,}"),
    ("Already held", lambda at: None if at.undone_at else f"{at.duplicates:,}"),
    ("Refused", lambda at: None if at.undone_at else f"{at.refused_rows:,}"),
    ("From", lambda at: at.file + " (exam list)" * (at.kind == "exams")),
)


class FeedPanel(ToolPanel):
    title = "Results"
    imported = Signal(str)
    chart_wanted = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.shown: FeedState | None = None
        self._tool = self._outcome_of = ""
        self.outcome, self.history = Outcome(), Table("Imports")
        self.watched = WatchedFolder(backend)
        self.watched.review_wanted.connect(lambda tool, at: self.open_import(tool, files=[at]))
        self.imported.connect(self.watched.check_again)
        self.undo = button("Undo the latest", self._ask_to_undo)
        self._cards = column(gap=12)
        self._chart = button("See the flag rate", self.chart_wanted.emit, "primary")
        heading = row(label("Just now", "heading"), STRETCH, self._chart)
        self._latest = card(heading, (self.outcome, 1))
        self._latest.hide()
        imports = card(row(label("Imports", "heading"), STRETCH, self.undo), (self.history, 1))
        left = scrolling(holder(column(self._cards, self.watched, STRETCH, gap=12)))
        self._right = column(self._latest, (imports, 2), gap=12)
        self.setLayout(row((left, 4), (self._right, 5), gap=12))

    def show_tool(self, tool: Tool) -> None:
        if tool.name != self._tool:
            # Its buttons would act on the tool that is no longer chosen.
            self._tool, self.shown = tool.name, None
            self._set_cards()
            self.history.fill(_HISTORY, [])
            self._latest.setVisible(self._outcome_of == tool.name)
        self.undo.setEnabled(False)
        self.watched.show_tool(tool)
        self.backend.fetch(self, show_feed, ShowHistory(tool=tool.name), self._show)

    def open_import(
        self, tool: str, kind: ImportKind = "results", files: Sequence[Path] = ()
    ) -> None:
        dialog = ImportDialog(self.window(), self.backend, self._imported, tool, kind)
        dialog.source.set_paths(files)
        dialog.open()

    def _show(self, feed: FeedState) -> None:
        self.shown, name = feed, feed.tool.name
        score = [button("Score studies", self._score)] if feed.tool.has_model else []
        add_exams = button("Add an exam list", lambda: self.open_import(name, "exams"))
        self._set_cards(cards.results_card(feed, *score), cards.exams_card(feed, add_exams))
        self.history.fill(_HISTORY, feed.imports)
        self.history.clearSelection()
        self.undo.setEnabled(self._latest_import() is not None)

    def _set_cards(self, *new: QWidget) -> None:
        while item := self._cards.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for each in new:
            self._cards.addWidget(each)

    def _announce(self, tool: str, *, has_chart: bool) -> None:
        self._outcome_of = tool
        self._chart.setVisible(has_chart)
        self._right.setStretch(0, 0 if self.outcome.tabs.isHidden() else 3)
        self._latest.setVisible(tool == self._tool)

    def _imported(self, imports: Sequence[Imported]) -> None:
        self.outcome.show_imports(imports)
        self._announce(imports[0].tool, has_chart=True)
        self.imported.emit(imports[0].tool)

    def _score(self) -> None:
        if self.shown and (contents := self.backend.contents):
            FeedDialog(self, self.backend, contents, self.shown.tool, self._scored).open()

    def _scored(self, fed: ScoresFed) -> None:
        self.outcome.clear()
        notes = "\n".join(fed.warnings)
        self.outcome.banner.say("worse" if notes else "holds", fed.headline(), notes)
        self._announce(fed.tool, has_chart=True)

    def _latest_import(self) -> PastImport | None:
        return next((at for at in self.history.rows if not at.undone_at), None)

    def _ask_to_undo(self) -> None:
        if latest := self._latest_import():
            request = UndoImport(tool=self._tool, number=latest.number)
            confirm(
                self,
                f"Take back the import of {latest.file} ({latest.summary(latest.kind)})? The "
                "file itself is not touched.",
                "Take back",
                lambda: self.backend.start("Undoing an import", undo_import, request, self._undone),
            )

    def _undone(self, answer: Undone) -> None:
        self.outcome.clear()
        self.outcome.banner.say("holds", f"Took back the import of {answer.undone.file}")
        self._announce(answer.tool, has_chart=False)
