"""How long the Flag rate tab takes over a million results.

    python tests/benchmarks/chart_opening.py

Each run is a new process, which opens the tab as soon as the window is up: neither the results
nor matplotlib have been loaded. The second opening also reads and judges the results afresh.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

RUNS, WEEKS, ROWS = 5, 104, 1_000_000


def stock(folder):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from overread.demo.deployment import Deployment, simulate
    from support.deployed import stock_tool

    deployment = Deployment(date(2024, 1, 1), WEEKS, studies_a_week=ROWS / WEEKS)
    stock_tool(folder, "large", simulate(deployment, seed=1))
    stock_tool(folder, "small", simulate(Deployment(date(2024, 1, 1), 20), seed=2))


def measure(folder):
    from PySide6.QtWidgets import QApplication

    from overread import Session
    from overread_desktop.main_window import MainWindow
    from overread_desktop.pages.monitor.rates.studies import PeriodStudiesDialog
    from overread_desktop.widgets.basics import choose

    application, times = QApplication([]), {}
    window = MainWindow(Session(folder))
    tab = window.monitor.rates

    def timed(name, act, is_done=lambda: tab.chart.hotspots):
        wall, processor = time.perf_counter(), time.process_time()
        act()
        while not is_done():
            application.processEvents()
            time.sleep(0.005)
        times[name] = time.perf_counter() - wall, time.process_time() - processor

    timed("the window", window.show, lambda: window.backend.contents)
    timed("open the chart at once", lambda: window.go_to(window.monitor))
    timed("another tool", lambda: window.monitor.open_tool("small"))
    timed("open the chart, matplotlib loaded", lambda: window.monitor.open_tool("large"))
    timed("split by scanner", lambda: choose(tab.controls.split, "scanner"))
    timed("by month", lambda: choose(tab.controls.by, "month"))
    timed("no split", lambda: choose(tab.controls.split, None))
    timed(
        "a month's 40,000 studies",
        lambda: tab.chart.clicked.emit(tab.monitoring.periods[-2]),
        lambda: tab.findChild(PeriodStudiesDialog).table.rows,
    )
    window.close()
    print(json.dumps(times))


def main():
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    with tempfile.TemporaryDirectory() as folder:
        stock(Path(folder))
        command = [sys.executable, __file__, folder]
        runs = [json.loads(subprocess.check_output(command, env=environment)) for _ in range(RUNS)]
    for name in runs[0]:
        wall, processor = zip(*(run[name] for run in runs), strict=True)
        print(
            f"{name}: median {statistics.median(wall):.2f} s, slowest {max(wall):.2f} s, "
            f"processor {statistics.median(processor):.2f} s"
        )


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else main()
