"""What each file that is dropped on the window is taken for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from overread_desktop.dialogs.add_model.file_step import is_model
from overread_desktop.dialogs.add_studies import STUDY_SUFFIXES, TABLE_SUFFIXES
from overread_desktop.pages.monitor.feed.source_field import MESSAGE_SUFFIXES

if TYPE_CHECKING:
    from overread_desktop.main_window import MainWindow

_UNKNOWN = (
    "Drop a folder or archive of studies, a label table, a checkpoint or a report. Drop a table "
    "of a tool's results on the Monitor page."
)


def take_files(window: "MainWindow", paths: Sequence[Path]) -> None:
    def first(suffixes: tuple[str, ...]) -> Path | None:
        return next((path for path in paths if path.suffix.lower() in suffixes), None)

    is_monitoring = window.pages.currentWidget() is window.monitor
    if first(MESSAGE_SUFFIXES) or (is_monitoring and first(TABLE_SUFFIXES)):
        tool = window.monitor.tools.currentData() if is_monitoring else ""
        window.monitor.feed.open_import(tool or "", files=paths)
        return
    checkpoint = next(filter(is_model, paths), None)
    paths = [path for path in paths if not is_model(path)]
    folders = (path for path in paths if path.is_dir() or path.name.upper() == "DICOMDIR")
    folder, table = next(folders, None) or first(STUDY_SUFFIXES), first(TABLE_SUFFIXES)
    pdf = first((".pdf",))
    if folder or table:
        window.add_studies(folder, table)
    if checkpoint:
        window.add_tool(checkpoint)
    if pdf:
        window.go_to(window.reports)
        window.reports.check(pdf)
    if not (folder or table or checkpoint or pdf):
        window.notice.complain(_UNKNOWN)
