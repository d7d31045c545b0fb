from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout

from overread.domain.inventory import Tool
from overread.operations.demo import RunDemo, run_demo
from overread.operations.demo_narration import latest_line
from overread.operations.listing import Contents
from overread_desktop.backend import Backend, RunningJob
from overread_desktop.dialogs.add_tool import AddToolDialog
from overread_desktop.pages.overview_card import CardActions, ToolCard
from overread_desktop.pages.overview_guide import Guide
from overread_desktop.pages.overview_story import Ways, stages
from overread_desktop.pages.page import Page
from overread_desktop.pages.removing import ask_to_remove
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    column,
    empty_page,
    holder,
    scrolling,
)

_COLUMNS = 2
_DEMO_READY = "The demo is ready, and all of it is simulated. Open each step to follow its story."


class OverviewPage(Page):
    demo_wanted = Signal()
    tool_wanted = Signal()
    """From a checkpoint."""
    audit_wanted = Signal(str)
    result_wanted = Signal(str)
    monitor_wanted = Signal(str)
    repair_wanted = Signal(str)
    explanation_wanted = Signal(str)
    page_wanted = Signal(str)
    results_wanted = Signal(str)
    """For the named tool, or with no name for a new one."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Overview")
        self.cards: dict[str, ToolCard] = {}
        self._actions = CardActions(
            monitor=self.monitor_wanted.emit,
            import_results=self.results_wanted.emit,
            audit=self.audit_wanted.emit,
            open_audit=self.result_wanted.emit,
            open_repair=self.repair_wanted.emit,
            remove=partial(ask_to_remove, self, backend),
        )
        self._ways = Ways(
            add_tool=self.add_tool,
            import_results=self.results_wanted.emit,
            monitor=self.monitor_wanted.emit,
            audit=self.result_wanted.emit,
            explanation=self.explanation_wanted.emit,
            repair=self.repair_wanted.emit,
            page=self.page_wanted.emit,
        )
        self._running_demo: RunningJob | None = None
        self._narration = ""
        self.guide = Guide()
        self.guide_toggle = button("Steps", lambda: None, tip="Show or hide the steps")
        self.guide_toggle.setCheckable(True)
        self.guide_toggle.setChecked(True)
        self._grid = QGridLayout()
        self._grid.setSpacing(14)
        for index in range(_COLUMNS):
            self._grid.setColumnStretch(index, 1)
        self._add = button("Add a tool", self.add_tool)
        self._demo = button("Open the demo", self.demo_wanted.emit, "primary")
        empty = empty_page(
            "Give your imaging AI a second reading",
            "Add a tool from its results, and Overread charts its flag rate against last year. Add "
            "its checkpoint and some studies, and Overread finds where it breaks. You can drop "
            "files on this window. The demo shows both, on simulated data.",
            self._demo,
            button("Add a tool", self.add_tool),
        )
        cards = scrolling(holder(column(self._grid, STRETCH, gap=0)))
        body = holder(column(self.guide, (cards, 1), gap=12))
        self.arrange((STRETCH, self.guide_toggle, self._add), body, empty)
        self.guide_toggle.toggled.connect(self._show_guide)
        backend.announced.connect(self._show_guide)
        backend.jobs_changed.connect(lambda: self._demo.setEnabled(not backend.jobs))

    def add_tool(self) -> None:
        AddToolDialog(self, partial(self.results_wanted.emit, ""), self.tool_wanted.emit).open()

    def start_demo(self) -> None:
        def ready(_: object) -> None:
            self._narration = _DEMO_READY

        def ended() -> None:
            self._running_demo = None
            self._show_guide()

        self._narration = ""
        self._running_demo = self.backend.start("Demo", run_demo, RunDemo(), ready, on_end=ended)
        self.guide_toggle.setChecked(True)
        self._show_guide()

    def show_contents(self, contents: Contents) -> None:
        old, self.cards = self.cards, {}
        for placed in old.values():
            self._grid.removeWidget(placed)
        models = {model.name: model for model in contents.models}
        # Two versions may share their weights, and differ in their threshold.
        audits = {
            (at.model, at.model_version, at.model_sha256): at for at in reversed(contents.audits)
        }
        for position, tool in enumerate(_carded(contents)):
            card = old.pop(tool.name, None) or self._new_card(tool.name)
            self.cards[tool.name], model = card, models.get(tool.name)
            self._grid.addWidget(card, *divmod(position, _COLUMNS))
            audit = audits.get((model.name, model.version, model.sha256)) if model else None
            card.show_tool(tool, model, audit)
            card.show_repairs(tool.name, contents)
            if self.isVisible():
                card.summarise()
        for card in old.values():
            card.pause()
            card.hide()
            card.deleteLater()
        self._show_guide()

    def showEvent(self, event: QShowEvent) -> None:
        for card in self.cards.values():
            card.summarise()

    def hideEvent(self, event: QHideEvent) -> None:
        for card in self.cards.values():
            card.pause()

    def _new_card(self, name: str) -> ToolCard:
        card = ToolCard(self.backend, name, self._actions)
        card.counted.connect(self._show_guide)
        return card

    def _show_guide(self) -> None:
        if not (contents := self.backend.contents):
            return
        demo = self._running_demo
        is_empty = not (contents.tools or demo)
        self.set_empty(is_empty)
        for control in (self._add, self.guide_toggle):
            control.setHidden(is_empty)
        alerts = {name: card.open_alerts for name, card in self.cards.items() if card.open_alerts}
        alerted = sorted(alerts, key=lambda name: -alerts[name])
        counting = any(card.is_counting for card in self.cards.values())
        narration = latest_line(demo.notices) if demo else self._narration
        self.guide.show_stages(stages(contents, alerted, counting, self._ways), narration)
        self.guide.setVisible(self.guide_toggle.isChecked())


def _carded(contents: Contents) -> list[Tool]:
    """A candidate is on its original's card, and has its own only once that is gone."""
    names = {tool.name for tool in contents.tools}
    hidden = {at.candidate for at in contents.repairs if at.holds_name and at.tool in names}
    return [tool for tool in contents.deployed_first if tool.name not in hidden]
