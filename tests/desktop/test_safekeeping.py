import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from PySide6.QtGui import Qt, QTextDocument
from PySide6.QtWidgets import QFileDialog, QLabel, QMessageBox, QWidget

from overread import Session
from overread.domain.runs import Interruption, now
from overread.store.workspace import Workspace
from overread_desktop.application import show_notices
from overread_desktop.main_window import MainWindow
from overread_desktop.widgets.basics import button
from support.builders import card
from support.stocked import AUDIT, audited_copy

MARKUP = '<b>x</b> & "y"; --'


@pytest.fixture
def pick(monkeypatch):
    def next_file(path):
        for name in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))

    return next_file


def test_a_damaged_workspace_opens_and_is_restored_from_settings(open_window, pick, tmp_path):
    workspace = Workspace(folder := tmp_path / "workspace")
    workspace.tools.add("kept", workspace.blobs.put(b"weights"), card(), "torchvision", 1)
    workspace.close()
    user = open_window(folder)
    user.press("Settings")
    pick(tmp_path / "backup.zip")
    user.press("Back up…")
    user.wait()
    assert "Backed up 1 model" in user.window.settings.safekeeping.outcome.headline.text()
    user.window.close()

    (folder / "workspace.sqlite").write_bytes(b"ruined " * 999)
    user = open_window(folder)
    show_notices(user.window)
    outcome = user.window.settings.safekeeping.outcome
    assert "Restore a backup" in user.window.notice.headline.text()
    user.press("Settings")
    pick(tmp_path / "support.zip")
    user.press("Save a support bundle…")
    user.wait()
    with ZipFile(tmp_path / "support.zip") as bundle:
        assert all(name in outcome.detail.text() for name in bundle.namelist())
        assert b'"database": 1' in bundle.read("doctor.json")
    pick(tmp_path / "backup.zip")
    user.press("Restore…")
    user.press("Restore", user.dialog(QMessageBox))
    user.wait()
    assert "is kept" in outcome.detail.text()
    assert [model.name for model in user.window.backend.contents.models] == ["kept"]
    assert not user.window.notice.isVisible()


def test_the_window_tells_of_a_job_that_was_cut_short(qtbot, tmp_path):
    (tmp_path / "locks").mkdir()
    job = Interruption(run="20260101-abcdef", operation="audit", started_at=now())
    notes = tmp_path / "locks" / f"{'0' * 12}.{job.run}.notes"
    notes.write_text(json.dumps(["job", job.model_dump_json()]))
    window = MainWindow(Session(tmp_path))
    show_notices(window)
    qtbot.addWidget(window)
    qtbot.waitUntil(
        lambda: "during the job 'audit'" in window.notice.headline.text(), timeout=60_000
    )
    window.close()


def test_a_second_window_ends_with_a_message(tmp_path):
    with Session(tmp_path) as first:
        first.claim_window()
        command = [Path(sys.executable).with_name("overread"), "--workspace", tmp_path]
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        second = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert second.returncode == 2
    assert "window is already open" in second.stderr


def test_a_button_and_its_tip_show_their_text_as_typed(qtbot):
    qtbot.addWidget(widget := button(MARKUP, print, tip=MARKUP))
    tip = QTextDocument()
    tip.setHtml(widget.toolTip())
    assert tip.toPlainText() == MARKUP
    assert widget.shortcut().isEmpty()


def test_no_widget_reads_a_name_as_markup(open_window, session, site, tmp_path):
    audited_copy(session, folder := tmp_path / "workspace")
    with Session(folder, assistant="none") as opened:
        with closing(Workspace(folder)) as workspace:
            model = workspace.tools.get("disc")
            workspace.tools.add(MARKUP, model.sha256, model.card, model.library, 1)
        (table := tmp_path / "<b>x.csv").write_text(site.table.read_text() + "\n<b>x</b>,1,val")
        opened.run("data add", folder=site.folder, labels=table, name=MARKUP)
        opened.run("audit", **AUDIT | {"model": MARKUP, "data": MARKUP}, context=MARKUP)
    user = open_window(folder)
    for page in ("Studies", "Reports", "Settings", "Overview"):
        user.press(page)
        user.wait()
    user.press("Open last audit")
    user.wait()
    user.press("Overview")
    user.press("Remove", user.window.overview.cards[MARKUP])
    user.wait()
    assert MARKUP in user.dialog(QMessageBox).text()
    labels = [at for at in user.window.findChildren(QLabel) if "<b>x" in at.text()]
    assert len(labels) >= 3
    assert {at.textFormat() for at in labels} == {Qt.TextFormat.PlainText}
    assert not [at for at in user.window.findChildren(QWidget) if "<b>x" in at.toolTip()]
    user.press("Keep", user.dialog(QMessageBox))
