import os
import re
from pathlib import Path

import openpyxl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

import overread.feeds
from overread_desktop.pages.monitor.feed.dialog import ImportDialog
from overread_desktop.pages.monitor.feed.wording import for_window


def pick(user, dialog, box, value):
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())
    assert not dialog.submit.isEnabled()
    user.wait(lambda: dialog.preview)


def test_a_table_is_mapped_confirmed_imported_and_taken_back(open_window, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in ("Ref Date Prob Result", "A1 01/02/2024 0.9 0", "A2 03/02/2024 0.2 1"):
        sheet.append(row.split())
    sheet.append(["1.23E+11", "03/02/2024", 0.7, 1])
    book.save(path := tmp_path / "feed.xlsx")
    user = open_window(tmp_path / "w")
    monitor, panel = user.window.monitor, user.window.monitor.feed
    user.press("Add a tool")
    user.press("From its results")
    dialog = user.dialog(ImportDialog)
    user.type(dialog.source.edit, path)
    user.type(dialog.tool.lineEdit(), "Chest")
    user.wait(lambda: dialog.preview)
    pick(user, dialog, dialog.options.sheet, "Data")
    pick(user, dialog, dialog.columns.roles["Ref"], "accession")
    assert "order of day and month" in dialog.outcome.banner.detail.text()
    assert dialog.options.dates.isVisible()
    assert not dialog.submit.isEnabled()
    pick(user, dialog, dialog.options.dates, "day_first")
    pick(user, dialog, dialog.columns.roles["Result"], "")
    pick(user, dialog, dialog.columns.roles["Prob"], "score:")
    user.type(dialog.columns.findings["Prob"], "Nodule")
    user.qtbot.keyClick(dialog.columns.findings["Prob"], Qt.Key.Key_Return)
    user.type(dialog.options.threshold, "0.5")
    user.wait(lambda: dialog.preview)
    assert [list(row.values()) for row in dialog.outcome.understood.rows] == [
        ["A1", "1 Feb 2024", "Nodule", "flagged", "0.9"],
        ["A2", "3 Feb 2024", "Nodule", "not flagged", "0.2"],
    ]
    assert not user.window.backend.contents.tools

    user.press("Import", dialog)
    user.wait(lambda: panel.shown)
    assert (panel.isVisible(), monitor.tools.currentData()) == (True, "Chest")
    assert (panel.shown.statuses.analysed, panel.shown.statuses.flagged) == (2, 1)
    assert [at.row for at in panel.outcome.refused.rows] == [4]

    (exams := tmp_path / "ris.csv").write_text("accession\nA1\nA2\nA3\n")
    user.press("Add an exam list")
    dialog = user.dialog(ImportDialog)
    user.type(dialog.source.edit, exams)
    dialog.options.positives_only.click()
    user.wait(lambda: dialog.preview)
    user.press("Import", dialog)
    user.wait(lambda: panel.shown.exams == 3)
    assert panel.shown.tool.profile.positives_only

    user.press("Undo the latest")
    user.press("Take back", user.dialog(QMessageBox))
    user.wait(lambda: not panel.shown.exams)
    assert (panel.shown.studies, panel.shown.tool.profile.positives_only) == (2, False)


def test_a_folder_goes_oldest_first_and_stops_at_a_table_in_doubt(open_window, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    tables = {"c": "flag\nA1,1\nA2,1", "b": "flag\nA1,0", "a": "verdict\nA3,High"}
    for age, (name, text) in enumerate(tables.items()):
        (folder / f"{name}.csv").write_text(f"accession,{text}\n")
        os.utime(folder / f"{name}.csv", (1e9 + age, 1e9 + age))
    user = open_window(tmp_path / "w")
    panel = user.window.monitor.feed
    panel.open_import("Chest", files=[folder])
    dialog = user.dialog(ImportDialog)
    user.wait(lambda: dialog.preview)
    user.press("Import", dialog)
    user.wait(lambda: dialog.isVisible() and dialog.preview and dialog.preview.problem)
    assert dialog.source.paths() == [folder / "a.csv"]
    assert [at.file for at in panel.history.rows] == ["b.csv", "c.csv"]
    assert (panel.shown.studies, panel.shown.statuses.flagged) == (2, 1)
    user.press("Cancel", dialog)


def test_no_advice_of_the_reader_names_a_command_line_option():
    sources = " ".join(
        at.read_text("utf-8") for at in Path(overread.feeds.__file__).parent.glob("*.py")
    )
    joined = re.sub(r"""["']\n\s*f?["']""", "", sources)
    advice = [line for line in joined.splitlines() if re.search(r" --\w", line)]
    # The window's own controls cannot give an unreadable --map.
    advice = [re.sub(r"{\w+(\[0])?}", "x", at) for at in advice if "FIELD=COLUMN" not in at]
    assert len(advice) > 15
    assert [text for text in map(for_window, advice) if re.search(r"--(?!map\.)\w", text)] == []
