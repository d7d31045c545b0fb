from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from overread.domain import wording
from overread.domain.tools import ModelVersion
from overread.operations.listing import AuditSummary, Contents
from overread.operations.models import RemoveModel, remove_model
from overread_desktop.backend import Backend
from overread_desktop.pages.page import Page
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    confirm,
    empty_page,
    holder,
    label,
    row,
    scrolling,
    set_content,
)

_COLUMNS = 2


class OverviewPage(Page):
    demo_wanted = Signal()
    tool_wanted = Signal()
    audit_wanted = Signal(str)
    result_wanted = Signal(str)
    monitor_wanted = Signal(str)
    results_wanted = Signal(str)
    """For the named tool, or with no name for a new one."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Overview")
        self._cards = scrolling()
        self._add = button("Add a tool", self.tool_wanted.emit)
        self._demo = button("Open the demo", self.demo_wanted.emit, "primary")
        empty = empty_page(
            "Give your imaging AI a second reading",
            "Add a tool and some studies, and Overread finds where the tool breaks. You can drop "
            "a checkpoint, a folder or a label table on this window. The demo does the whole job "
            "on phantoms in about a minute.",
            self._demo,
            button("Add a tool", self.tool_wanted.emit),
        )
        self.arrange((STRETCH, self._add), self._cards, empty)
        backend.jobs_changed.connect(lambda: self._demo.setEnabled(not backend.jobs))

    def show_contents(self, contents: Contents) -> None:
        self.set_empty(not contents.models)
        self._add.setVisible(bool(contents.models))
        grid = QGridLayout()
        grid.setSpacing(14)
        for position, model in enumerate(contents.models):
            audits = (
                audit
                for audit in contents.audits
                if (audit.model, audit.model_sha256) == (model.name, model.sha256)
            )
            grid.addWidget(self._card(model, next(audits, None)), *divmod(position, _COLUMNS))
        for index in range(_COLUMNS):
            grid.setColumnStretch(index, 1)
        set_content(self._cards, holder(column(grid, STRETCH)))

    def _card(self, model: ModelVersion, audit: AuditSummary | None) -> QWidget:
        findings = wording.join([wording.label_text(name) for name in model.card.findings])
        status = Banner()
        buttons = [button("New audit", lambda: self.audit_wanted.emit(model.name), "primary")]
        if audit:
            when = f"Audited {wording.local_time(audit.created_at)} on {audit.data}."
            status.say(audit.verdict, audit.headline, f"{when} {audit.summary}")
            buttons.append(button("Open last audit", lambda: self.result_wanted.emit(audit.run)))
        else:
            status.say("inconclusive", "Not audited yet", "Nothing is known of how it does here.")
        return card(
            label(model.name, "heading"),
            label(f"Version {model.version}  ·  {model.card.architecture}  ·  {findings}", "muted"),
            label(model.card.intended_use or "The card states no intended use."),
            status,
            STRETCH,
            row(*buttons, STRETCH, button("Remove", lambda: self._remove(model.name))),
            gap=10,
            margin=18,
        )

    def _remove(self, name: str) -> None:
        confirm(
            self,
            f"Remove '{name}'? Its audits and reports are kept, and so is your own file.",
            "Remove",
            lambda: self.backend.start("Removing a tool", remove_model, RemoveModel(name=name)),
        )
