import subprocess
import sys
import threading

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QMessageBox

from overread.domain.palette import LIGHT
from overread.domain.plan import Condition
from overread_desktop.dialogs.add_model.dialog import AddModelDialog
from overread_desktop.dialogs.add_studies import AddStudiesDialog
from overread_desktop.dialogs.export_report import ExportReportDialog
from overread_desktop.pages.audit.choice_table import NAME, NUMBERS
from support.pdf import pdf_text
from support.watch import watched_environment

LEFT = Qt.MouseButton.LeftButton
CONTEXT = "paediatric emergency department, mobile units, a miss is worse than a false flag"


def retype_levels(user, table, row, text):
    user.qtbot.wait(1)
    where = table.visualItemRect(table.cell(row, NUMBERS)).center()
    user.qtbot.mouseClick(table.viewport(), LEFT, pos=where)
    editor = next(each for each in table.findChildren(QLineEdit) if each.isVisible())
    user.type(editor, text)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.wait(lambda: table.cell(row, NUMBERS).text() == text)


def test_from_an_empty_window_to_a_signed_report(open_window, site, tmp_path, qtbot):
    user = open_window(tmp_path / "workspace")
    window, page = user.window, user.window.audit

    user.press("Add a tool")
    user.press("From a checkpoint")
    dialog = user.dialog(AddModelDialog)
    user.type(dialog.source.file.edit, site.weights)
    for _ in range(4):
        user.press("Next", dialog)
        user.wait()
    user.press("Add tool", dialog)
    user.wait()

    user.press("Studies")
    user.press("Add studies")
    dialog = user.dialog(AddStudiesDialog)
    user.type(dialog.folder.edit, site.folder)
    user.type(dialog.table.edit, tmp_path / "misspelt.csv")
    user.type(dialog.name, "Ward <b>3")
    user.press("Add studies", dialog)
    user.wait()
    assert dialog.isVisible()
    assert "misspelt.csv cannot be read" in dialog.problem.headline.text()
    user.type(dialog.table.edit, site.table)
    user.press("Add studies", dialog)
    user.wait(lambda: window.studies.case_viewer.viewer.picture)
    assert "120 images in 120 studies, 120 labelled" in window.studies.summary.text()

    user.press("Audit")
    user.type(page.form.context, CONTEXT)
    user.press("Propose a plan")
    user.wait()
    table = page.editor.shifts
    titles = [table.cell(row, NAME).text() for row in range(table.rowCount())]
    noise = titles.index("Image noise")
    for row in set(range(len(titles))) - {noise}:
        table.cell(row, NAME).setCheckState(Qt.CheckState.Unchecked)
    next(at for at in table.menu.findChildren(QAction) if at.text() == "Left-right flip").trigger()
    retype_levels(user, table, noise, "7")
    user.press("Run the audit")
    assert "from 0 to 1" in page.editor.problem.headline.text()
    retype_levels(user, table, noise, "0.2, 0.001")

    user.type(page.form.context, "somewhere else")
    user.press("Run the audit")
    assert "description has changed" in page.editor.problem.headline.text()
    user.type(page.form.context, CONTEXT)
    page.editor.exhaustive.click()
    assert page.editor.time.text() == "Estimating the time…"
    user.wait(lambda: "scores" in page.editor.time.text())

    # The event loop goes on turning while a worker scores.
    seen = set()
    timer = QTimer(window, interval=1)
    timer.timeout.connect(lambda: seen.update(at.progress.message for at in window.backend.jobs))
    timer.start()
    user.press("Run the audit")
    results = page.results
    user.wait(lambda: results.heat_map.hotspots and results.detail.curve.hotspots)
    assert "Scoring images" in seen
    assert results.audit.provenance.exhaustive
    plan = results.audit.plan
    assert [(at.name, at.levels, at.chosen_by) for at in plan.shifts] == [
        ("gaussian_noise", (0.001, 0.2), "user"),
        ("horizontal_flip", (None,), "user"),
    ]
    assert "image noise" in results.verdict.headline.text()

    pair, slider = results.detail.cases.pair, results.detail.slider
    user.press("Viewer")
    user.wait()
    assert results.detail.level.text() == "SD 0.2"
    assert pair.before.text().split(",")[0] != pair.after.text().split(",")[0]
    assert (pair.shifted.picture.values - pair.original.picture.values).std() > 0.15
    qtbot.keyClick(slider, Qt.Key.Key_Left)
    user.wait()
    assert 0 < (pair.shifted.picture.values - pair.original.picture.values).std() < 0.002

    flip = Condition(shift="horizontal_flip")
    tile = next(spot for spot in results.heat_map.hotspots if spot.key == flip)
    qtbot.mouseClick(results.heat_map, LEFT, pos=results.heat_map.box_of(tile).center().toPoint())
    user.press("Viewer")
    user.wait()
    assert np.array_equal(pair.shifted.picture.values, pair.original.picture.values[:, ::-1])

    user.press("Export signed PDF")
    dialog = user.dialog(ExportReportDialog)
    user.type(dialog.out.edit, tmp_path / "audit.pdf")
    user.press("Sign and export", dialog)
    user.wait()
    user.press("Check signature")
    user.wait()
    assert window.reports.outcome.headline.text() == "audit.pdf is unchanged and trusted"
    first_page = pdf_text(tmp_path / "audit.pdf")[0]
    assert all(words in first_page for words in (CONTEXT, "Ward <b>3", "edited the plan"))
    assert not window.notice.isVisible()
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700


def test_cancel_stops_an_audit_and_gives_the_plan_back(open_window, session, qtbot):
    user = open_window(session.workspace)
    window, before = user.window, user.window.backend.contents.audits
    user.press("Audit")
    window.audit.form.model.setCurrentText("disc")
    window.audit.form.data.setCurrentText("site")
    user.press("Propose a plan")
    user.wait()
    user.press("Run the audit")
    user.press("Cancel", window.job_bar)
    user.wait()
    assert window.backend.contents.audits == before
    assert window.audit.editor.run.isEnabled()
    assert not window.job_bar.rows
    assert not window.notice.isVisible()


def test_studies_can_be_searched_and_show_the_right_image(open_window, session, site):
    user = open_window(session.workspace)
    page = user.window.studies
    user.press("Studies")
    page.datasets.setCurrentText("site")
    user.wait()
    user.type(page.search, "mrn70007")
    assert page.case_viewer.viewer.picture is None
    user.wait(lambda: page.case_viewer.viewer.picture)
    assert [case.image.accession for case in page.table.rows] == ["00880014", "00880015"]
    page.case_viewer.viewer.stepped.emit(1)
    user.wait(lambda: page.case_viewer.viewer.picture)
    assert np.allclose(
        page.case_viewer.viewer.picture.displayed(), site.images["MRN70007/00880015/IM1"]
    )


def test_a_dropped_checkpoint_without_a_card_is_asked_about(open_window, site, tmp_path):
    (weights := tmp_path / "bare.pth").write_bytes(site.weights.read_bytes())
    user = open_window(tmp_path / "workspace")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(weights)])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    event = QDropEvent(QPointF(), actions, dropped, LEFT, Qt.KeyboardModifier.ShiftModifier)
    user.window.dropEvent(event)
    assert event.dropAction() == Qt.DropAction.CopyAction
    dialog = user.dialog(AddModelDialog)
    user.press("Next", dialog)
    user.wait()
    user.type(dialog.reports.labels, "normal, nodule")
    user.type(dialog.reports.thresholds.lone, "0.3")
    for _ in range(3):
        user.press("Next", dialog)
    user.press("Add tool", dialog)
    user.wait()
    (model,) = user.window.backend.contents.models
    assert (model.name, model.card.thresholds) == ("bare", {"nodule": 0.3})
    assert "Not audited yet" in [at.text() for at in user.window.overview.findChildren(QLabel)]

    for answer, left in (("Keep", 1), ("Remove", 0)):
        user.press("Remove")
        user.wait()
        user.press(answer, user.dialog(QMessageBox))
        user.wait()
        assert len(user.window.backend.contents.models) == left


def test_the_theme_is_remembered(open_window, tmp_path, qtbot):
    user = open_window(tmp_path)
    user.press("Settings")
    qtbot.keyClick(user.window.settings.theme, Qt.Key.Key_Down)
    user.wait()
    reopened = open_window(tmp_path).window
    assert reopened.grab().toImage().pixelColor(400, 400).name() == LIGHT.background


def test_only_the_newest_request_is_answered(open_window, tmp_path):
    user = open_window(tmp_path)
    release, ran, answered = threading.Event(), [], []
    user.window.backend.compute("other", "pictures", release.wait, lambda _: None)
    for level in range(3):
        work = lambda level=level: ran.append(level) or level  # noqa: E731
        user.window.backend.compute("slider", "pictures", work, answered.append)
    release.set()
    user.wait()
    assert ran == answered == [2]


def test_the_windows_process_loads_no_native_library(session, tmp_path):
    environment, log = watched_environment(tmp_path)
    audit = session.run("audit", model="disc", data="site", shift=["gaussian_noise=0.2"])
    script = f"""
from PySide6.QtWidgets import QApplication
from overread import Session
from overread_desktop.main_window import MainWindow
application = QApplication([])
window = MainWindow(Session({str(session.workspace)!r}))
open_run = window.overview.result_wanted.emit
window.backend.contents_changed.connect(lambda: open_run("{audit["run"]}"))
window.show()
detail = window.audit.results.detail
while not (detail.cases.gallery.rows.pages and detail.curve.hotspots):
    application.processEvents()
window.close()
"""
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=120)
    assert set(log.read_text().splitlines()) == {"worker import torch", "worker import pydicom"}
