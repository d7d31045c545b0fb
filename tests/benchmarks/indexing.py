"""Indexing many DICOM files: the time, the memory, and how the Studies table then scrolls.

xvfb-run python tests/benchmarks/indexing.py radiographs|series [FILES] [SIDE]

A third of the radiographs are JPEG 2000. A series has 100 CT slices. Memory is the peak resident
size on Linux, at a tenth of the files and at all of them.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from pydicom import uid
from PySide6.QtWidgets import QApplication

from overread import Session
from overread_desktop.main_window import MainWindow

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.images import ct_slice
from support.site import dicom, save


def write_files(folder, kind, count, side):
    y, x = np.mgrid[:side, :side] / side
    noise = np.random.default_rng(0).normal(0, 20, (side, side))
    pixels = (2000 + 900 * np.sin(9 * x) * np.cos(7 * y) + noise).astype(np.uint16)
    window = {"WindowCenter": 2048, "WindowWidth": 4096, "StudyDate": "20250106"}
    forms = [dicom(pixels, Modality="DX", **window) for _ in range(3)]
    forms[2].compress(uid.JPEG2000Lossless)
    if kind == "series":
        forms = [ct_slice(pixels.astype(int) - 1024, 0, **window)]
    for number in range(count):
        dataset, study = forms[number % len(forms)], number // (100 if kind == "series" else 1)
        dataset.PatientID, dataset.AccessionNumber = f"P{study}", f"A{study}"
        dataset.StudyInstanceUID = dataset.SeriesInstanceUID = f"2.25.{study}"
        dataset.SOPInstanceUID, dataset.ImagePositionPatient = f"2.25.1.{number}", [0, 0, number]
        save(dataset, folder / ("tenth" if number < count // 10 else "rest") / f"{study}/{number}")


def index(workspace, folder, name):
    """In a process of its own, so that this script's imports are not counted."""
    command = ["data", "add", folder, "--name", name, "--workspace", workspace]
    program = [Path(sys.executable).with_name("overread"), *command]
    began, peaks = time.monotonic(), {}
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError, IndexError):
                tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
                for each in [
                    process.pid,
                    *(at for task in tasks for at in task.read_text().split()),
                ]:
                    status = Path(f"/proc/{each}/status").read_text()
                    peaks[each] = int(status.split("VmHWM:")[1].split()[0]) / 1024
            time.sleep(0.05)
        print(process.stdout.readline().decode().strip())
    main = peaks.pop(process.pid)
    seconds, worker = time.monotonic() - began, max(peaks.values())
    print(f"  {seconds:.0f} s; main process {main:.0f} MB, largest worker {worker:.0f} MB")


def scroll(workspace):
    application = QApplication([])
    window = MainWindow(Session(workspace, assistant="none"))
    window.resize(1366, 768)
    window.show()
    window.go_to(window.studies)
    table, stalls = window.studies.table, []
    while not (table.rows and window.backend.idle):
        began = time.monotonic()
        time.sleep(0.002)
        application.processEvents()
        stalls.append(time.monotonic() - began)
    bar, frames = table.verticalScrollBar(), []
    for position in np.linspace(0, bar.maximum(), 300):
        began = time.monotonic()
        bar.setValue(int(position))
        table.viewport().repaint()
        frames.append((time.monotonic() - began) * 1000)
    print(
        f"{len(table.rows):,} rows open in {sum(stalls):.1f} s (longest stall "
        f"{max(stalls) * 1000:.0f} ms); a full repaint while scrolling takes "
        f"{np.median(frames):.0f} ms, at worst {max(frames):.0f} ms"
    )
    window.close()


def main(kind, count=20_000, side=512):
    with tempfile.TemporaryDirectory() as root:
        folder, workspace = Path(root, "files"), Path(root, "workspace")
        write_files(folder, kind, int(count), int(side))
        os.sync()
        index(workspace, folder / "tenth", "tenth")
        index(workspace, folder, "all")
        scroll(workspace)


if __name__ == "__main__":
    main(*sys.argv[1:])
