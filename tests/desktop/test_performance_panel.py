import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from overread import Session
from overread.domain.results import Results
from overread_desktop.pages.monitor.performance import dialogs
from overread_desktop.pages.monitor.performance.reading import ReadingDialog
from overread_desktop.widgets.chart_view import ChartView
from support.deployed import stock_tool
from support.labelled import label_table, stock_half_years
from support.site import dicom, save


def open_tab(open_window, workspace):
    user = open_window(workspace)
    monitor, panel = user.window.monitor, user.window.monitor.performance
    monitor.open_tool("chest", panel)
    user.window.go_to(monitor)
    user.wait(lambda: panel.tests is not None)
    return user, panel


def texts(widget):
    return " | ".join(at.text() for at in widget.findChildren(QLabel) if at.isVisible())


def test_labels_are_added_and_a_decline_is_read(open_window, tmp_path):
    studies = stock_half_years(tmp_path / "w", others=["Effusion"])
    stock_half_years(tmp_path / "w", "other", size=50)
    user, panel = open_tab(open_window, tmp_path / "w")
    user.press("Add labels…")
    dialog = user.dialog(dialogs.LabelsDialog)
    user.type(dialog.table.edit, label_table(tmp_path / "l.csv", studies, ("mass", "effusion")))
    user.press("Add", dialog)
    user.wait(lambda: "4,000 labels" in panel.held.text())

    user.press("Test for decline…")
    dialog = user.dialog(dialogs.DeclineDialog)
    user.type(dialog.current.first, "July")
    user.press("Run test", dialog)
    user.wait(lambda: "not a period" in dialog.problem.headline.text())
    user.type(dialog.current.first, "2024-07")
    user.press("Run test", dialog)
    user.wait(lambda: panel.test and not panel.findChild(ChartView).image.isNull())
    assert panel.findings.currentText() == "Mass: declined"
    assert "Declined: more missed cases" in texts(panel)
    assert "85.0% (79.6 to 89.4) | n = 200 | 60.0% (53.1 to 66.6)" in texts(panel)
    panel.findings.setCurrentText("Effusion")
    user.wait(lambda: "60.0% (" not in texts(panel) and "could detect a fall" in texts(panel))

    user.window.monitor.open_tool("other", panel)
    assert panel.test is None
    user.wait(lambda: "No labels yet" in texts(panel) and "Declined" not in texts(panel))


def test_a_review_is_drawn_and_read_by_keyboard_beside_its_images(open_window, qtbot, tmp_path):
    names = [f"A{number}" for number in range(10)]
    results = Results.build(accession=names, finding=["Mass"] * 10, flag=np.arange(10) < 2)
    stock_tool(tmp_path / "w", "chest", results)
    image = np.arange(1024, dtype=np.uint16).reshape(32, 32)
    save(dicom(image, AccessionNumber="A0"), tmp_path / "images" / "one")
    with Session(tmp_path / "w") as session:
        session.run("data add", folder=tmp_path / "images", name="images")
    user, panel = open_tab(open_window, tmp_path / "w")
    user.press("Draw a review…")
    dialog = user.dialog(dialogs.DrawDialog)
    dialog.unflagged.setValue(2)
    user.press("Draw", dialog)
    user.wait(lambda: panel.reviews.review)

    user.press("Read studies")
    reading = user.dialog(ReadingDialog)
    reading.activateWindow()
    qtbot.waitUntil(reading.isActiveWindow)
    unflagged_keys = iter("pa")
    for item in panel.reviews.review.items:
        user.wait()
        assert item.accession in reading.study.text()
        assert "flag" not in texts(reading).lower()
        assert (reading.case_viewer.viewer.picture is not None) == (item.accession == "A0")
        qtbot.keyClick(reading, "c")
        assert QApplication.clipboard().text() == item.accession
        qtbot.keyClick(reading, "p" if item.accession in names[:2] else next(unflagged_keys))
    user.wait(lambda: "Every study is answered" in texts(reading))
    qtbot.keyClick(reading, Qt.Key.Key_Left)
    assert "This one:" in reading.progress.text()
    qtbot.keyClick(reading, Qt.Key.Key_Escape)

    # Two are caught, and the one miss stands for four.
    user.wait(lambda: "4 of 4 answered" in texts(panel))
    assert panel.reviews.review.estimates.sensitivity.value == pytest.approx(2 / 6)
    assert "33.3% (" in texts(panel)

    user.press("Export…")
    dialog = user.dialog(dialogs.WorksheetDialog)
    user.type(dialog.file.edit, sheet := tmp_path / "sheet.csv")
    user.press("Export", dialog)
    user.wait(sheet.exists)
    sheet.write_bytes(sheet.read_bytes().replace(b"absent", b"present"))
    user.press("Import…")
    dialog = user.dialog(dialogs.WorksheetDialog)
    user.type(dialog.file.edit, sheet)
    user.press("Import", dialog)
    user.wait(lambda: "earlier answers changed: 1" in texts(panel) and "20.0% (" in texts(panel))
