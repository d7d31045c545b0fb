import shutil

import pytest

from overread import Session
from overread_desktop.pages.monitor.feed.dialog import ImportDialog
from support.oru import result, standing


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    (folder / "1.hl7").write_text(result("A1"))
    with Session(tmp_path / "workspace") as session:
        session.run("results watch", folder=folder, tool="T", quiet_seconds=0)
    return folder


def open_results(user):
    monitor = user.window.monitor
    user.window.go_to(monitor)
    monitor.open_tool("T", monitor.feed)
    user.wait()
    return monitor.feed


def test_a_watched_folder_is_checked_on_opening_and_its_problems_show(
    open_window, folder, tmp_path
):
    user = open_window(tmp_path / "workspace")
    assert user.window.notice.isVisible()
    assert "watched folder of T" in user.window.notice.headline.text()
    card = open_results(user).watched
    assert "Pneumothorax (L:PTX)" in card.trouble.detail.text()
    user.press("Confirm and import")
    user.wait(card.trouble.isHidden)
    assert "1 result added" in card.state.text()
    shutil.rmtree(folder)
    user.press("Check now")
    user.wait(card.trouble.isVisible)
    assert "cannot be read" in card.trouble.detail.text()
    user.press("Stop watching")
    user.wait(card.place.isHidden)
    card.watch_at(tmp_path / "absent")
    user.wait(lambda: "absent" in user.window.notice.headline.text())


def test_a_code_is_given_another_finding_on_review(open_window, folder, tmp_path):
    user = open_window(tmp_path / "workspace")
    card = open_results(user).watched
    user.press("Review")
    dialog = user.dialog(ImportDialog)
    user.wait(dialog.submit.isEnabled)
    name = dialog.columns.findings["Pneumothorax (L:PTX)"]
    user.type(name, "Air")
    name.editingFinished.emit()
    user.wait(dialog.submit.isEnabled)
    user.press("Import", dialog)
    user.wait(card.trouble.isHidden)
    assert standing(user.window.backend.session) == {("A1", "Air"): 1}
