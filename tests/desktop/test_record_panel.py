from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox

from overread import Session
from overread.domain.results import Results
from overread_desktop.pages.monitor.record.event_dialog import EventDialog
from overread_desktop.pages.monitor.record.tool_dialog import ToolDialog
from support.deployed import stock_tool

RESULTS = Results.build(
    accession=["1", "2"], finding=["Nodule", "Mass"], version=["9", "9"], flag=[1, 0]
)


def on_the_record(open_window, folder):
    findings = {"Nodule": 0.5, "Effusion": None}
    stock_tool(folder, "T", RESULTS, vendor="<b>V</b>", findings=findings, calibrated=True)
    user = open_window(folder)
    page = user.window.monitor
    user.window.go_to(page)
    page.open_tool("T", page.record)
    user.wait(lambda: page.record.shown)
    return user, page.record


def texts(user, panel):
    user.qtbot.wait(1)
    labels = [each for each in panel.findChildren(QLabel) if each.isVisible()]
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in labels)
    return "\n".join(each.text() for each in labels)


def test_editing_changes_only_what_was_edited(open_window, tmp_path):
    user, panel = on_the_record(open_window, tmp_path)
    assert "2 studies, undated. Not listed in the profile" in texts(user, panel)
    user.press("Edit", panel)
    dialog = user.dialog(ToolDialog)
    with Session(tmp_path) as script:
        script.run("tool set", name="T", owner="Set meanwhile")
    nodule, effusion, mass, empty = dialog.findings.lines
    assert mass[0].text() == "Mass"
    user.type(nodule[1], "0.4")
    effusion[0].clear()
    user.type(empty[0], "a=b")
    assert len(dialog.findings.lines) == 5
    dialog.calibrated.click()
    user.type(dialog.versions, "8, 9")
    user.type(dialog.review_date, "1/2/2020")
    user.press("Save", dialog)
    assert dialog.problem.headline.text().startswith("Next review: should be a date")
    user.type(dialog.review_date, "2020-02-01")
    user.press("Save", dialog)
    user.wait(lambda: panel.shown.review_date)
    shown = panel.shown
    assert (shown.vendor, shown.owner, shown.calibrated) == ("<b>V</b>", "Set meanwhile", False)
    assert (shown.versions, shown.findings) == (("8", "9"), {"Nodule": 0.4, "a=b": None})
    for words in ("1 Feb 2020, overdue", "(was threshold 0.5)", "does not rewrite stored flags"):
        assert words in texts(user, panel)


def test_events_and_tools_are_added_and_removed(open_window, tmp_path):
    user, panel = on_the_record(open_window, tmp_path)
    user.press("Log an event", panel)
    user.type(user.dialog(EventDialog).text, "Version 10")
    user.press("Log event")
    user.wait(lambda: panel.shown.events)
    assert "Version 10" in texts(user, panel)
    user.press("Remove", panel)
    user.press("Remove", user.dialog(QMessageBox))
    user.wait(lambda: not panel.shown.events)

    user.press("Remove tool", panel)
    user.wait()
    assert "2 results" in user.dialog(QMessageBox).text()
    user.press("Keep", user.dialog(QMessageBox))
    user.press("Add another tool", panel)
    user.type(user.dialog(ToolDialog).name, "U")
    user.press("Add tool", user.dialog(ToolDialog))
    user.wait(lambda: len(user.window.backend.contents.tools) == 2)
    user.window.monitor.open_tool("T", panel)
    user.wait(lambda: panel.shown and panel.shown.name == "T")
    user.press("Remove tool", panel)
    user.wait()
    user.press("Remove", user.dialog(QMessageBox))
    user.wait(lambda: panel.shown and panel.shown.name == "U")
    assert [tool.name for tool in user.window.backend.contents.tools] == ["U"]
