import csv
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel, QMessageBox
from statsmodels.stats.proportion import proportion_confint

from overread.domain.results import FAILED, Results
from overread_desktop.dialogs.export_report import SaveDialog
from overread_desktop.pages.monitor.rates.decisions import AlertNoteDialog, TriggersDialog
from overread_desktop.pages.monitor.rates.studies import PeriodStudiesDialog
from overread_desktop.widgets.basics import choose
from support.deployed import stock_tool
from support.pdf import pdf_text

LEFT = Qt.MouseButton.LeftButton
MOBILE = "Mobile & <b>1"
THIS_MONDAY = date.today() - timedelta(date.today().weekday())
WEEKS = 70


def results(rise=True):
    """Each day has 20 studies from each of two scanners: 2 flagged, and 1 failed.

    In the last 8 weeks, the mobile unit flags 9.
    """
    day, mobile, place = np.indices((7 * WEEKS, 2, 20)).reshape(3, -1)
    risen = rise & (mobile == 1) & (day >= 7 * (WEEKS - 8))
    return Results.build(
        accession=[f"{number:06}" for number in range(len(day))],
        finding=["Pneumothorax"] * len(day),
        day=THIS_MONDAY.toordinal() - 7 * WEEKS + day,
        status=np.where(place == 19, FAILED, 0),
        flag=np.where(place == 19, -1, place < np.where(risen, 9, 2)),
        scanner=np.where(mobile, MOBILE, "Room"),
    )


def opened(open_window, folder, name="chest"):
    user = open_window(folder)
    user.press("Monitor")
    user.window.monitor.open_tool(name)
    user.wait()
    return user, user.window.monitor.rates


def words(widget):
    return " ".join(at.text() for at in widget.findChildren(QLabel) if at.isVisible())


def test_from_an_alert_to_its_studies_and_a_closing_note(open_window, tmp_path, qtbot):
    stock_tool(tmp_path, "chest", results())
    user, tab = opened(open_window, tmp_path)
    low, high = proportion_confint(28 * 11, 28 * 38, method="wilson")
    assert f"28.9% ({100 * low:.1f} to {100 * high:.1f}) 308 of 1,064" in words(tab.headlines.now)
    assert "112 of 1,064" in words(tab.headlines.before)
    assert "56 of 1,120 eligible" in words(tab.headlines.unread)

    (card,) = tab.side.alerts.cards
    qtbot.mouseClick(card, LEFT)
    user.wait(lambda: tab.chart.hotspots)
    assert (tab.monitoring.where, tab.marked) == ({"scanner": MOBILE}, card.alert.id)
    assert "252 of 532" in words(tab.headlines.now)

    qtbot.keyClick(tab.chart, Qt.Key.Key_End)
    assert "63 of 133" in words(tab.chart.card)
    for _ in range(8):
        qtbot.keyClick(tab.chart, Qt.Key.Key_Left)
    assert tab.chart.pointed.key.start == THIS_MONDAY - timedelta(weeks=9)
    assert "63 of 133" not in words(tab.chart.card)

    qtbot.mouseClick(
        tab.chart, LEFT, pos=tab.chart.box_of(tab.chart.hotspots[-1]).center().toPoint()
    )
    user.wait()
    studies = user.dialog(PeriodStudiesDialog)
    assert (
        studies.summary.text() == "63 of 133 studies flagged, and 7 more that the rate leaves out."
    )
    assert len(studies.table.rows) == 140
    studies.flagged_only.setChecked(True)
    assert len(studies.table.rows) == 63
    first = [studies.table.model().index(0, at).data() for at in range(4)]
    assert first == ["019340", str(THIS_MONDAY - timedelta(7)), "Flagged", MOBILE]
    user.press("Close", studies)

    for ask, verb, note in (
        ("Acknowledge", "Acknowledge", "Asked"),
        ("Close", "Close alert", "Grid"),
    ):
        user.press(ask, tab.side)
        dialog = user.dialog(AlertNoteDialog)
        user.press(verb, dialog)
        assert "Write a few words" in dialog.problem.headline.text()
        user.type(dialog.note, note)
        user.type(dialog.by, "QA lead")
        user.press(verb, dialog)
        user.wait()
    qtbot.wait(1)
    history = words(tab.side.alerts)
    assert all(at in history for at in ("Acknowledged by QA lead", "Asked", "Closed by", "Grid"))
    assert "not proof" in words(tab.status)
    assert tab.status.property("verdict") != "holds"


def test_filters_and_splits_reach_the_exports(open_window, tmp_path, qtbot):
    stock_tool(tmp_path / "workspace", "../chest", results())
    user, tab = opened(open_window, tmp_path / "workspace", "../chest")
    choose(tab.controls.split, "scanner")
    user.wait(lambda: tab.chart.hotspots)
    qtbot.keyClick(tab.chart, Qt.Key.Key_End)
    upper = tab.chart.pointed.key
    qtbot.keyClick(tab.chart, Qt.Key.Key_Down)
    lower = tab.chart.pointed.key
    assert {(at.stratum, at.flagged) for at in (upper, lower)} == {("Room", 14), (MOBILE, 63)}

    tab.controls.filters.aboutToShow.emit()
    (scanners,) = tab.controls.filters.actions()
    next(at for at in scanners.menu().actions() if at.text() == "Room").trigger()
    assert not tab.export.isEnabled()
    user.wait()
    for action, suffix in zip(tab.export.menu().actions(), ("png", "csv", "pdf"), strict=True):
        action.trigger()
        dialog = user.dialog(SaveDialog)
        assert dialog.out.path().name.startswith("chest-")
        dialog.out.set_path(tmp_path / f"out.{suffix}")
        user.press(dialog.submit.text(), dialog)
        user.wait()
        assert f"out.{suffix}" in tab.message.headline.text()
    assert QImage(tmp_path / "out.png").width() == 2400
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(at["stratum"], at["flagged"]) for at in rows] == [("Room", "14")] * WEEKS
    assert MOBILE in " ".join(" ".join(pdf_text(tmp_path / "out.pdf")).split())

    user.press("Scanner: Room  ×")
    user.wait()
    assert tab.monitoring.where == {}


def test_new_triggers_are_a_new_version(open_window, tmp_path):
    stock_tool(tmp_path, "chest", results(rise=False))
    user, tab = opened(open_window, tmp_path)
    tab.side.setCurrentWidget(tab.side.triggers)
    user.press("Set new triggers…")
    dialog = user.dialog(TriggersDialog)
    user.type(dialog.note, "Committee")
    user.press("Set triggers", dialog)
    user.wait()
    assert "already in force" in dialog.problem.headline.text()
    dialog.change.setValue(50)
    user.press("Set triggers", dialog)
    user.wait()
    assert [(at.change, at.applies_from) for at in tab.monitoring.triggers] == [
        (0.3, None),
        (0.5, THIS_MONDAY),
    ]


def test_tools_that_cannot_be_charted_say_why(open_window, tmp_path):
    some = results()[np.arange(2000)]
    unjudged = replace(some, flag=np.full(2000, -1, np.int8), score=np.full(2000, 0.7))
    stock_tool(tmp_path, "empty", Results.build())
    stock_tool(tmp_path, "undated", replace(some, day=0 * some.day))
    stock_tool(tmp_path, "scores", unjudged)
    stock_tool(tmp_path, "positives", some[some.flag == 1])
    user, tab = opened(open_window, tmp_path, "empty")
    for name, said in (
        ("empty", "No results yet"),
        ("undated", "no results with a study date"),
        ("positives", "Every result is a flag"),
        ("scores", "1,900 results with a score but no threshold"),
    ):
        user.window.monitor.open_tool(name)
        assert tab.monitoring is None
        user.wait()
        assert said in words(tab)
    assert "not estimable" in words(tab.headlines.now)
    user.press("Set a threshold")
    assert user.window.monitor.record.isVisible()
    assert not user.window.notice.isVisible()


def test_the_overview_has_a_card_for_a_tool_without_weights(open_window, tmp_path):
    stock_tool(tmp_path, "chest", results(), versions=("1.0", "2.1"), review_date=date(2020, 3, 1))
    user = open_window(tmp_path)
    card = user.window.overview.cards["chest"]
    user.wait(lambda: not card.chart.image.isNull())
    shown = ("Version 2.1", "1 open alert", "overdue since 1 Mar 2020", "need its checkpoint")
    assert [at for at in shown if at not in words(card)] == []
    assert not card.new_audit.isEnabled()

    user.press("Remove")
    user.wait()
    question = user.dialog(QMessageBox)
    assert "19,600 results" in question.text()
    user.press("Remove", question)
    user.wait()
    assert not user.window.overview.cards

    user.press("Add a tool")
    with user.qtbot.waitSignal(user.window.overview.results_wanted) as wanted:
        user.press("From its results")
    assert wanted.args == [""]
