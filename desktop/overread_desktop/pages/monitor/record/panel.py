from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from overread.domain.inventory import Event, Tool
from overread.domain.rate_wording import day_text
from overread.operations.tools.events import RemoveEvent, remove_event
from overread.operations.tools.listing import ListTools, list_tools
from overread.operations.tools.profiles import ToolSaved
from overread.operations.tools.removing import (
    WHAT_STAYS,
    RemoveTool,
    ToolRemoved,
    describe_removal,
    remove_tool,
)
from overread.operations.tools.showing import ShowTool, ToolShown, show_tool
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.panel import ToolPanel
from overread_desktop.pages.monitor.record import cards
from overread_desktop.pages.monitor.record.event_dialog import EventDialog
from overread_desktop.pages.monitor.record.tool_dialog import ToolDialog
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    column,
    confirm,
    holder,
    row,
    scrolling,
    set_content,
)


class RecordPanel(ToolPanel):
    title = "About the tool"
    tool_added = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.shown: ToolShown | None = None
        self.outcome = Banner(dismissable=True)
        self._area = scrolling()
        self.setLayout(column(self.outcome, (self._area, 1)))

    def show_tool(self, tool: Tool) -> None:
        if self.shown and self.shown.name != tool.name:
            # Its buttons would act on the tool that is no longer chosen.
            self.shown = None
            self.outcome.hide()
            set_content(self._area, QWidget())
        request, show = ShowTool(name=tool.name), partial(self._show, tool)
        self.backend.fetch(self, show_tool, request, show, self.outcome.complain)

    def add_tool(self) -> None:
        ToolDialog(self, self.backend, self._added).open()

    def _show(self, tool: Tool, shown: ToolShown, *, whole_history: bool = False) -> None:
        self.shown = shown
        profile = cards.profile_card(
            shown,
            button("Edit", partial(self._edit, tool, shown), "primary"),
            button("Remove tool", partial(self._ask_to_remove, tool.name)),
        )
        events = cards.events_card(
            shown,
            lambda: EventDialog(self, self.backend, tool.name).open(),
            partial(self._remove_event, tool.name),
        )
        more = None if whole_history else partial(self._show, tool, shown, whole_history=True)
        left = column(cards.findings_card(shown), cards.versions_card(shown), STRETCH, gap=12)
        right = column(events, cards.history_card(shown.history, more), STRETCH, gap=12)
        inventory = row(
            STRETCH,
            button("Add another tool", self.add_tool),
            button("Export the register", self._export, tip="Every tool's profile, as a CSV file"),
        )
        body = column(profile, (row((left, 1), (right, 1), gap=12), 1), inventory, gap=12)
        set_content(self._area, holder(body))

    def _edit(self, tool: Tool, shown: ToolShown) -> None:
        ToolDialog(self, self.backend, self._saved, (tool.profile, shown)).open()

    def _saved(self, saved: ToolSaved) -> None:
        self.outcome.hide()
        if saved.warnings:
            self.outcome.say("worse", "Saved", "\n".join(saved.warnings).replace("`", ""))

    def _added(self, saved: ToolSaved) -> None:
        self.tool_added.emit(saved.name)
        advice = "Choose it in the list above, and import its results to chart them."
        self.outcome.say("holds", f"Added {saved.name}", "\n".join((advice, *saved.warnings)))

    def _remove_event(self, tool: str, event: Event) -> None:
        request = RemoveEvent(tool=tool, id=event.id)
        confirm(
            self,
            f"Remove the event of {day_text(event.date)}, '{event.text}'?",
            "Remove",
            lambda: self.backend.start("Removing an event", remove_event, request),
        )

    def _ask_to_remove(self, name: str) -> None:
        def ask(going: ToolRemoved) -> None:
            confirm(
                self,
                f"Remove '{name}'? This deletes {going.losses}, for good. {WHAT_STAYS}",
                "Remove",
                lambda: self.backend.start("Removing a tool", remove_tool, request),
            )

        request = RemoveTool(name=name)
        self.backend.fetch((self, "removal"), describe_removal, request, ask)

    def _export(self) -> None:
        file, _ = QFileDialog.getSaveFileName(self, "Export", "register.csv", "CSV (*.csv)")
        if file:
            self.backend.start(
                "Exporting the register",
                list_tools,
                ListTools(csv=Path(file if Path(file).suffix else f"{file}.csv")),
                lambda listed: self.outcome.say("holds", f"Saved as {listed.csv}"),
            )
