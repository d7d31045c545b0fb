from PySide6.QtWidgets import QWidget

from overread.operations.tools.removing import (
    WHAT_STAYS,
    RemoveTool,
    ToolRemoved,
    describe_removal,
    remove_tool,
)
from overread_desktop.backend import Backend
from overread_desktop.widgets.basics import confirm


def ask_to_remove(parent: QWidget, backend: Backend, name: str) -> None:
    """Says what a tool or a candidate would take with it, and removes it if that is agreed."""

    def ask(going: ToolRemoved) -> None:
        confirm(
            parent,
            f"Remove '{name}'? That deletes {going.losses}. {WHAT_STAYS}",
            "Remove",
            lambda: backend.start("Removing a tool", remove_tool, request),
        )

    request = RemoveTool(name=name)
    backend.fetch(ask_to_remove, describe_removal, request, ask)
