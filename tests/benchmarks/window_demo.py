"""The demo in a real window: when each part appears, and the event loop's longest stalls.

xvfb-run python tests/benchmarks/window_demo.py FILE.gguf|none [--browse] [--workspace DIR]

On a busy machine the clock also counts other programs. The CPU time of the window's thread is its
own work; that of the process adds the threads that may have held Python's lock meanwhile.
"""

import argparse
import sys
import tempfile
import time
from itertools import cycle, pairwise

from PySide6.QtCore import Qt, QTimer

from overread_desktop.opening import application, open_frame, settle_memory

LIMIT = 0.1
CLOCKS = {
    "clock": time.monotonic,
    "window's thread": time.thread_time,
    "process": time.process_time,
}
PARTS = ("tools", "datasets", "audits", "explanations", "repairs", "reports")


def watch_demo(window, browse):
    """Each turn of the event loop, with the three clocks and what the job was doing."""
    backend, ticks, first_seen = window.backend, [], {}
    pages = cycle(window.all_pages)

    def tick():
        doing = backend.jobs[0].progress.message if backend.jobs else "After the job"
        page = window.pages.currentWidget().title
        ticks.append(([clock() for clock in CLOCKS.values()], f"{doing}, on {page}"))
        if backend.idle:
            application().exit()

    def see(contents):
        for part in PARTS:
            if getattr(contents, part):
                first_seen.setdefault(part, time.monotonic() - began)

    timer, browser = QTimer(interval=10, timerType=Qt.TimerType.PreciseTimer), QTimer(interval=3000)
    timer.timeout.connect(tick)
    browser.timeout.connect(lambda: window.go_to(next(pages)))
    backend.contents_changed.connect(see)
    began = time.monotonic()
    window.open_demo()
    timer.start()
    if browse:
        browser.start()
    application().exec()
    return ticks, first_seen


def report(ticks, first_seen):
    print(", ".join(f"{part} after {seconds:.0f} s" for part, seconds in first_seen.items()))
    print(f"finished after {ticks[-1][0][0] - ticks[0][0][0]:.0f} s")
    gaps = [
        ([late - early for early, late in zip(before, after, strict=True)], doing)
        for (before, _), (after, doing) in pairwise(ticks)
    ]
    for position, name in enumerate(CLOCKS):
        longest, doing = max(gaps, key=lambda gap: gap[0][position])
        over = sum(gap[position] > LIMIT for gap, _ in gaps)
        print(
            f"{name}: longest stall {longest[position] * 1000:.0f} ms ({doing}); "
            f"{over} of {len(gaps)} turns over {LIMIT * 1000:.0f} ms"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assistant")
    parser.add_argument("--browse", action="store_true", help="change the page every 3 seconds")
    parser.add_argument("--workspace", help="to keep the demo; by default it is thrown away")
    options = parser.parse_args()
    # In the program's own order: the frame, and only then the engine.
    frame = open_frame()
    from overread import Session
    from overread_desktop.application import furnish

    with tempfile.TemporaryDirectory() as folder:
        window = furnish(frame, Session(options.workspace or folder, assistant=options.assistant))
        settle_memory()
        window.backend.failed.connect(sys.exit)
        application().processEvents()
        report(*watch_demo(window, options.browse))
        window.close()


if __name__ == "__main__":
    main()
