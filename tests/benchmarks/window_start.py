"""The time from starting the program to its window, and to the workspace being shown in it.

xvfb-run python tests/benchmarks/window_start.py [--program FILE] [--workspace DIR] [--runs 5]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

EVENTS = {"window": "window on screen", "ready": "workspace shown"}
PATIENCE = 120


def start_once(program, workspace, scratch):
    """For each event, the seconds on the clock and those of the process's CPU time."""
    timings = scratch / "timings"
    timings.write_text("")
    changes = {"OVERREAD_TIMINGS": str(timings), "OVERREAD_HOME": str(scratch / "home")}
    began = time.time()
    process = subprocess.Popen([program, "--workspace", workspace], env=os.environ | changes)
    try:
        while (text := timings.read_text()).count("\n") < len(EVENTS):
            if process.poll() is not None or time.time() - began > PATIENCE:
                sys.exit(f"{program} did not show its workspace.")
            time.sleep(0.1)
    finally:
        process.kill()
        process.wait()
    noted = map(str.split, text.splitlines())
    return {event: (float(clock) - began, float(cpu)) for event, clock, cpu in noted}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    installed = Path(sys.executable).with_name("overread")
    parser.add_argument("--program", default=installed, help="such as a frozen build")
    parser.add_argument("--workspace", help="by default an empty one")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workspace = options.workspace or Path(folder) / "workspace"
        runs = [start_once(options.program, workspace, Path(folder)) for _ in range(options.runs)]
    for event, title in EVENTS.items():
        clock, cpu = zip(*(run[event] for run in runs), strict=True)
        print(
            f"{title}: median {median(clock):.2f} s (first {clock[0]:.2f}, worst {max(clock):.2f})"
            f", with {median(cpu):.2f} s of CPU time"
        )


if __name__ == "__main__":
    main()
