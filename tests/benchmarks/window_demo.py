"""The demo in a real window: the time to its result, and the event loop's longest stall.

xvfb-run python tests/benchmarks/window_demo.py FILE.gguf|none [SCREENSHOT.png]
"""

import sys
import tempfile
import time
from itertools import pairwise

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from overread import Session
from overread_desktop.main_window import MainWindow


def main():
    application = QApplication([])
    with tempfile.TemporaryDirectory() as workspace:
        window = MainWindow(Session(workspace, assistant=sys.argv[1]))
        window.backend.failed.connect(sys.exit)
        window.show()
        results, ticks = window.audit.results, []

        def tick():
            ticks.append(time.monotonic())
            charts = results.heat_map.hotspots and results.detail.curve.hotspots
            if charts and results.detail.cases.gallery.rows.pages and window.backend.idle:
                application.exit()

        timer = QTimer(interval=5)
        timer.timeout.connect(tick)
        timer.start()
        window.open_demo()
        application.exec()
        stall = max(later - earlier for earlier, later in pairwise(ticks))
        print(f"result after {ticks[-1] - ticks[0]:.0f} s; longest stall {stall * 1000:.0f} ms")
        if sys.argv[2:]:
            window.grab().save(sys.argv[2])
        window.close()


if __name__ == "__main__":
    main()
