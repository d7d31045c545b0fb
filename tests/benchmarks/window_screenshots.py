"""Draws the pictures in docs from the demo, so that they hold no patient.

xvfb-run -s "-screen 0 1400x800x24" python tests/benchmarks/window_screenshots.py [--workspace DIR]
"""

import argparse
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from overread import Session
from overread.demo.tools import DRIFTING_TOOL
from overread.operations.demo import DATA_NAME, MODEL_NAME
from overread_desktop.main_window import MainWindow
from overread_desktop.widgets.chart_view import ChartView

QUIET_TURNS = 8


def settle(window):
    """Until nothing has been fetched or drawn for a while: one answer often asks for the next."""
    quiet = 0
    while quiet < QUIET_TURNS:
        QTimer.singleShot(25, (loop := QEventLoop()).quit)
        loop.exec()
        drawing = any(at.is_drawing and at.isVisible() for at in window.findChildren(ChartView))
        quiet = quiet + 1 if window.backend.idle and not drawing else 0
        if window.notice.isVisible():
            raise SystemExit(window.notice.headline.text())


def scenes(window):
    """Opens each, and yields its name."""
    contents, overview = window.backend.contents, window.overview
    if {at.name for at in contents.datasets if not at.name.startswith("Demo ")}:
        raise SystemExit("This workspace holds studies that are not the demo's.")
    yield "overview"
    overview.monitor_wanted.emit(DRIFTING_TOOL)
    yield "monitor"
    audits = (at for at in contents.audits if (at.model, at.data) == (MODEL_NAME, DATA_NAME))
    overview.result_wanted.emit(next(audits).run)
    settle(window)
    window.audit.results.tabs.setCurrentWidget(window.audit.results.shifts)
    yield "audit"
    overview.explanation_wanted.emit(contents.explanations[0].run)
    yield "explain"
    overview.repair_wanted.emit(next(at.run for at in contents.repairs if at.tool == DRIFTING_TOOL))
    yield "repair"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", help="one that holds the demo already, to save its minutes")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "docs")
    options = parser.parse_args()
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        session = Session(options.workspace or folder, assistant="none")
        if not options.workspace:
            session.run("demo")
        window = MainWindow(session)
        try:
            window.show()
            settle(window)
            for name in scenes(window):
                settle(window)
                if focused := application.focusWidget():
                    focused.clearFocus()
                window.grab().save(str(options.out / f"{name}.png"))
        finally:
            window.close()


if __name__ == "__main__":
    main()
