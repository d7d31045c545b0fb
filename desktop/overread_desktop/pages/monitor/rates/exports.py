"""Saving what the tab shows as a picture, a table or a signed report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QWidget

from overread.domain.monitoring import Monitoring
from overread.domain.rate_series import Span
from overread.domain.rate_wording import selection_text, subject_text
from overread.operations.monitoring.watching import monitor
from overread.operations.rate_screen import save_chart
from overread_desktop.backend import Backend
from overread_desktop.dialogs.export_report import SaveDialog, SignDialog
from overread_desktop.widgets.basics import chooser, label

OnSaved = Callable[[str], object]


@dataclass(frozen=True)
class Shown:
    monitoring: Monitoring
    span: Span | None
    marked: str | None

    @property
    def finding(self) -> str:
        return self.monitoring.findings[0]

    @property
    def text(self) -> str:
        return f"The {subject_text(self.finding)}. {selection_text(self.monitoring)}."

    def file_name(self, suffix: str) -> str:
        shown = self.monitoring
        return f"{' '.join((shown.tool.name, self.finding, *shown.where.values()))}.{suffix}"

    def arguments(self) -> dict[str, Any]:
        return {
            "tool": self.monitoring.tool.name,
            "finding": self.finding,
            "by": self.monitoring.by,
            "where": [f"{factor}={value}" for factor, value in self.monitoring.where.items()],
            "split_by": self.monitoring.split,
        }


class ExportPictureDialog(SaveDialog):
    def __init__(self, parent: QWidget, backend: Backend, shown: Shown, on_saved: OnSaved) -> None:
        intro = f"{shown.text} As on screen, on white, with a title and a key, to fit a slide."
        name = shown.file_name("png")
        super().__init__(parent, backend, "Export the chart", intro, "Export", name)
        self._shown, self._on_saved = shown, on_saved

    def send(self) -> None:
        shown, out, saved = self._shown, self.destination(), self._on_saved
        arguments = {**shown.arguments(), "span": shown.span, "marked": shown.marked, "out": out}
        self.run("Saving the chart", save_chart, arguments, lambda _: saved(f"Saved {out}"))


class ExportTableDialog(SaveDialog):
    def __init__(self, parent: QWidget, backend: Backend, shown: Shown, on_saved: OnSaved) -> None:
        intro = (
            f"{shown.text} A row for every {shown.monitoring.by} since the first result, with its "
            "counts. It names no patient."
        )
        name = shown.file_name("csv")
        super().__init__(parent, backend, "Export the figures", intro, "Export", name)
        self._shown, self._on_saved = shown, on_saved

    def send(self) -> None:
        out, saved = self.destination(), self._on_saved
        arguments = {**self._shown.arguments(), "csv": out}
        self.run("Saving the figures", monitor, arguments, lambda _: saved(f"Saved {out}"))


class ExportMonitoringDialog(SignDialog):
    def __init__(self, parent: QWidget, backend: Backend, shown: Shown, on_saved: OnSaved) -> None:
        super().__init__(parent, backend, f"{shown.monitoring.tool.name} monitoring.pdf")
        self._shown, self._on_saved = shown, on_saved
        choices = (("The whole tool: every finding, all studies", False), ("As on screen", True))
        self.scope = chooser("What the report covers", choices)
        self.form.addRow("Covers", self.scope)
        self.form.addRow("", label(f"On screen: {shown.text}", "small"))

    def send(self) -> None:
        out, saved, view = self.destination(), self._on_saved, self._shown.arguments()
        if not self.scope.currentData():
            view = {"tool": view["tool"], "by": view["by"]}
        self.run(
            "Signing the report",
            monitor,
            {**view, "report": out, **self.keys.arguments()},
            lambda _: saved(f"Signed and saved {out}. The Reports page keeps a copy."),
        )
