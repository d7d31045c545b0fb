"""Keys, names for a screen reader, help, and the Overview's steps."""

import threading

from PySide6.QtCore import Qt
from PySide6.QtGui import QHelpEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
    QTabBar,
    QToolTip,
    QWidget,
)

from overread.domain import catalogue
from overread.domain.version import __version__
from overread.domain.wording import DISCLAIMER
from overread.operations.demo_narration import narrate
from overread.operations.operation import Context, Request, operation
from overread.operations.tools.profiles import AddTool, add_tool
from overread_desktop.dialogs.help import HelpDialog
from overread_desktop.widgets.basics import chooser
from overread_desktop.widgets.chart_view import ChartView
from overread_desktop.widgets.metric_help import metric_help
from overread_desktop.widgets.viewer import Viewer
from support.stocked import audited_copy

FIELDS = (QComboBox, QLineEdit, QPlainTextEdit, QAbstractSpinBox, QAbstractItemView)
CONTROLS = (*FIELDS, QAbstractButton, QAbstractSlider, ChartView, Viewer)


def unnamed(window):
    def is_a_part(widget):
        parent = widget.parentWidget()
        inside = parent and (isinstance(parent, (*FIELDS, QTabBar)) or is_a_part(parent))
        return inside or isinstance(widget, QScrollBar | QHeaderView)

    def speaks(button):
        """One that is hidden may get its words as it is shown."""
        return any(map(str.isalpha, button.text())) or (button.isHidden() and not button.text())

    labelled = {at.buddy() for at in window.findChildren(QLabel) if at.text()}
    return [
        f"{type(at).__name__} in {type(at.parentWidget()).__name__}"
        for at in window.findChildren(QWidget)
        if isinstance(at, CONTROLS) and not (is_a_part(at) or at in labelled or at.accessibleName())
        if not (isinstance(at, QAbstractButton) and speaks(at))
    ]


def test_every_control_has_a_name_and_the_pages_fit_beside_the_assistant(
    open_window, session, tmp_path
):
    audited_copy(session, folder := tmp_path / "workspace")
    user = open_window(folder, warm=session)
    window = user.window
    assert [at.text()[0] for at in window.overview.guide.buttons] == list("✓23✓56✓")
    assert window.overview.guide.advice.text().startswith("Next: Import what")
    window.overview.guide.buttons[3].click()
    user.wait(lambda: window.audit.results.isVisible() and window.audit.results.audit)
    user.press("Assistant")
    for page in (*window.all_pages, window.audit):
        window.pages.setCurrentWidget(page)
        QApplication.processEvents()
    window.add_tool()
    window.add_studies()
    window.monitor.import_results()
    window.open_help()
    user.wait()
    assert unnamed(window) == []
    assert [at.title for at in window.all_pages if at.minimumSizeHint().width() > 960] == []
    window.rail.assistant.click()
    assert window.width() == 1366

    figures = window.audit.results.detail.figures
    middle = figures.rect().center()
    asking = QHelpEvent(QHelpEvent.Type.ToolTip, middle, figures.mapToGlobal(middle))
    QApplication.sendEvent(figures, asking)
    assert catalogue.metric("specificity").description in QToolTip.text()
    for each in QApplication.topLevelWidgets():
        if each is not window:
            each.hide()


def test_the_keys_work_and_help_lists_them(open_window, tmp_path, qtbot):
    user = open_window(tmp_path)
    window = user.window
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    assert len({at.keys for at in window.keys}) == len(window.keys)
    for keys in ("Ctrl+3", "Ctrl+PgDown", "Ctrl+J", "F1"):
        qtbot.keySequence(window, QKeySequence(keys))
    assert window.audit.sites.isVisible(), "The results, which are disabled, are passed over."
    assert window.assistant.isVisible()
    dialog = user.dialog(HelpDialog)
    said = {at.text() for at in dialog.findChildren(QLabel)}
    assert {at.meaning for at in window.keys} <= said
    assert {at.title for at in catalogue.metrics().values()} <= said
    assert {f"Overread {__version__}", DISCLAIMER} <= said
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)


def test_a_choice_that_is_cut_short_keeps_its_version(qtbot):
    qtbot.addWidget(box := chooser("Tool", [("A tool with a very long name, version 2", 2)]))
    box.resize(170, 30)
    assert "…" in box.shown_text()
    assert box.shown_text().endswith("n 2")


def test_a_metric_is_not_taken_for_one_whose_name_it_holds():
    for metric in catalogue.metrics().values():
        (line,) = metric_help(metric.title).splitlines()
        assert line.startswith(f"{metric.title}: {metric.description}")
    assert "Higher" not in metric_help("Missed cases")
    assert metric_help("Missed cases (sensitivity)").endswith(metric_help("Sensitivity"))
    assert metric_help("Recent results") == ""


def test_the_overview_fills_while_the_demo_runs(open_window, tmp_path, qtbot, monkeypatch):
    finish = threading.Event()

    @operation("demo")
    def short_demo(context: Context, request: Request) -> None:
        context.run(add_tool, AddTool(name="First"))
        narrate(context, "One tool is ready.")
        context.job.announce("A step's own notice.")
        finish.wait(60)

    monkeypatch.setattr("overread_desktop.pages.overview.run_demo", short_demo)
    user = open_window(tmp_path)
    overview = user.window.overview
    user.press("Open the demo")
    try:
        assert overview.guide.isVisible()
        qtbot.waitUntil(lambda: "First" in overview.cards, timeout=60_000)
        assert user.window.backend.jobs
        assert overview.guide.advice.text() == "Demo: One tool is ready."
    finally:
        finish.set()
    user.wait()
    assert overview.guide.advice.text().startswith("The demo is ready")
