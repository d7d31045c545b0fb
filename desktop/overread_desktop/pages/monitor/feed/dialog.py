"""Choosing files, confirming how they are read, and importing them one after another."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from overread.domain.errors import InputError
from overread.domain.imports import Imported, ImportKind
from overread.domain.wording import count
from overread.jobs.job import Job
from overread.operations.building import build_request
from overread.operations.operation import Operation
from overread.operations.results.importing import import_exams, import_results
from overread.operations.results.viewing import Preview, PreviewImport, preview_import
from overread_desktop.backend import Backend
from overread_desktop.pages.monitor.feed.column_map import ColumnMap
from overread_desktop.pages.monitor.feed.options import Options
from overread_desktop.pages.monitor.feed.outcome import Outcome
from overread_desktop.pages.monitor.feed.source_field import SourceField
from overread_desktop.widgets.basics import STRETCH, button, chooser, column, label, row

_PAUSE_MILLISECONDS = 300
_NO_NAME_YET = "…"
_WORDS = {
    "results": (
        "Import results",
        "A CSV or XLSX table, HL7 messages or DICOM structured reports",
    ),
    "exams": (
        "Add an exam list",
        "A CSV or XLSX table from the RIS, of only those exams that were eligible for the tool",
    ),
}


class ImportDialog(QDialog):
    """Steps aside while it imports, and comes back with any file that raises a question."""

    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        on_imported: Callable[[Sequence[Imported]], object],
        tool: str = "",
        kind: ImportKind = "results",
    ) -> None:
        super().__init__(parent)
        self._backend, self._on_imported = backend, on_imported
        self._operation: Operation[Any, Imported] = import_exams
        if kind == "results":
            self._operation = import_results
        self._title, hint = _WORDS[kind]
        self.preview: Preview | None = None
        self._reading = Job()
        self._imported: list[Imported] = []
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self.source = SourceField("Results" if kind == "results" else "Exam list", hint)
        self._known = {at.name: at for at in backend.contents.tools} if backend.contents else {}
        self.tool = chooser("Tool", [(name, name) for name in self._known])
        self.tool.setEditable(True)
        # It would complete a new name to an old one that merely starts alike.
        self.tool.setCompleter(None)  # type: ignore[arg-type]
        self.tool.setCurrentText(tool)
        self.columns, self.options, self.outcome = ColumnMap(kind), Options(kind), Outcome()
        self.options.positives_only.setChecked(self._sends_only_positives(tool))
        self.state = label(role="muted")
        self.submit = button("Import", self._submit, "primary")
        self._arrange()
        self._pause.timeout.connect(self._read)
        self.source.edit.textChanged.connect(self._source_changed)
        self.options.sheet.activated.connect(self.columns.forget)
        for changed in (self.tool.currentTextChanged, self.columns.changed, self.options.changed):
            changed.connect(self._changed)
        self.rejected.connect(self._stop_reading)
        self.rejected.connect(self.deleteLater)
        self._read()

    def _arrange(self) -> None:
        self.setWindowTitle(self._title)
        form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        form.addRow("From", self.source)
        form.addRow("Tool", self.tool)
        if name := self.tool.lineEdit():
            name.setPlaceholderText("Choose a tool, or type the name of a new one")
        body = row((self.columns, 2), (column(self.options, (self.outcome, 1)), 3), gap=18)
        buttons = row((self.state, 1), button("Cancel", self.reject), self.submit)
        title = row(label(self._title, "title", wrap=False), STRETCH)
        self.setLayout(column(title, form, (body, 1), buttons, gap=12, margin=22))
        self.resize(1120, 660)

    def _sends_only_positives(self, tool: str) -> bool:
        return tool in self._known and self._known[tool].profile.positives_only

    def _source_changed(self) -> None:
        self.columns.forget()
        self.options.forget()
        self._changed()

    def _changed(self) -> None:
        """What is on screen no longer holds, so it cannot be confirmed."""
        self._stop_reading()
        self.preview = None
        self.submit.setEnabled(False)
        self._pause.start()

    def _stop_reading(self) -> None:
        self._pause.stop()
        self._backend.forget(self)
        self._reading.cancel()

    def _request(self, file: Path) -> Any:
        tool = self.tool.currentText().strip() or _NO_NAME_YET
        said = {**self.columns.arguments(), **self.options.arguments()}
        return build_request(self._operation, {"file": file, "tool": tool, **said})

    def _read(self) -> None:
        if not (paths := self.source.paths()):
            self._show(Preview())
            return
        try:
            request = PreviewImport(request=self._request(paths[0]), others=tuple(paths[1:]))
        except InputError as error:
            self._show(Preview(problem=str(error)))
            return
        self.state.setText("Reading…")
        self._reading = Job()
        work = partial(self._backend.session.execute, preview_import, request, self._reading)
        self._backend.compute(self, "pictures", work, self._show, self._show_problem)

    def _show_problem(self, problem: str) -> None:
        self._show(Preview(problem=problem))

    def _show(self, preview: Preview) -> None:
        self.preview, named = preview, bool(self.tool.currentText().strip())
        self.columns.show_preview(preview)
        self.columns.setVisible(bool(preview.examples))
        self.options.show_preview(preview)
        self.submit.setEnabled(bool(preview.outcome) and named)
        state = "Nothing is stored until you press Import."
        if preview.outcome:
            self.outcome.show_imports([preview.outcome])
            state = state if named else "Choose or name the tool."
        elif preview.problem:
            trouble = "needs an answer" if preview.topic else "cannot be imported as it is"
            name = preview.files[0].name if preview.files else "This"
            self.outcome.complain(f"{name} {trouble}", preview.problem)
        else:
            self.outcome.clear()
            state = f"Choose a file, and check here how its columns are read. {state}"
        if preview.files[1:]:
            state += f" This is the oldest of {count(len(preview.files), 'file')}, read alike."
        self.state.setText(state)

    def _submit(self) -> None:
        if self.preview:
            self.hide()
            self._import(self.preview.files)

    def _import(self, files: Sequence[Path]) -> None:
        outcomes: list[Imported | str] = []

        def ended() -> None:
            match outcomes:
                case [Imported() as imported]:
                    self._imported.append(imported)
                    self._on_imported(self._imported)
                    if files[1:]:
                        self._import(files[1:])
                        return
                case [str() as problem]:
                    self._come_back(files, problem)
                    return
            self.deleteLater()

        title, request, note = (
            f"Importing {files[0].name}",
            self._request(files[0]),
            outcomes.append,
        )
        self._backend.start(title, self._operation, request, note, note, ended)

    def _come_back(self, files: Sequence[Path], problem: str) -> None:
        if self.preview and files != self.preview.files:
            self.source.set_paths(files)
        self.outcome.complain(f"{files[0].name} was not imported", problem)
        self.open()
