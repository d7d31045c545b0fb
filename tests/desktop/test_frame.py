import subprocess
import sys
import time

import pytest
from PySide6.QtWidgets import QMessageBox

from overread import Session
from overread.operations.operation import Context, Request, operation
from overread.store.workspace import user_folder
from overread_desktop.application import furnish
from overread_desktop.frame import OPENING_COLOURS, Frame
from overread_desktop.launch import _wants_window
from overread_desktop.memory import memory_file
from overread_desktop.theme import PALETTES


@operation("endless")
def endless(context: Context, request: Request) -> None:
    while True:
        context.job.report("Working")
        time.sleep(0.01)


@pytest.fixture
def open_frame(qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("OVERREAD_HOME", str(tmp_path / "home"))

    def opened():
        qtbot.addWidget(frame := Frame())
        frame.show()
        window = furnish(frame, Session(tmp_path / "workspace"))
        qtbot.waitUntil(lambda: window.backend.idle, timeout=60_000)
        return frame, window

    return opened


def test_the_frame_needs_none_of_the_engine():
    script = (
        "import sys, overread_desktop.launch, overread_desktop.opening\n"
        "assert not {'overread', 'numpy', 'pydantic'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert memory_file().parent == user_folder()
    assert {name: (at.background, at.muted) for name, at in PALETTES.items()} == OPENING_COLOURS


def test_only_a_command_line_that_opens_the_window_shows_the_frame():
    for line in ("", "demo", "--workspace list", "demo --assistant none --workspace w"):
        assert _wants_window(line.split())
    for line in ("list", "demo --json", "demo --no-window", "--help", "--workspace --version"):
        assert not _wants_window(line.split())


def test_the_layout_is_remembered_and_a_damaged_memory_is_passed_over(open_frame):
    frame, window = open_frame()
    window.go_to(window.monitor)
    window.rail.assistant.click()
    window.overview.guide_toggle.setChecked(False)
    frame.showNormal()
    frame.resize(frame.width(), 707)
    assert frame.close()

    frame, window = open_frame()
    assert window.pages.currentWidget() is window.monitor
    assert window.assistant.isVisible()
    assert not window.overview.guide_toggle.isChecked()
    assert frame.height() == 707
    frame.close()

    memory_file().write_text("[General]\npage=Gone\ngeometry=7\ntheme=a,b\n")
    frame, window = open_frame()
    assert window.pages.currentWidget() is window.overview
    assert not window.assistant.isVisible()


def test_closing_asks_before_it_stops_a_job(open_frame, qtbot):
    frame, window = open_frame()
    running = window.backend.start("Auditing", endless, Request())

    def answer(text):
        assert not frame.close()
        box = next(at for at in window.findChildren(QMessageBox) if at.isVisible())
        assert "Auditing" in box.text()
        next(at for at in box.buttons() if at.text() == text).click()

    try:
        answer("Keep working")
        qtbot.wait(10)
        assert frame.isVisible()
        assert not running.job.cancelled
        answer("Stop and close")
        qtbot.waitUntil(frame.isHidden)
        assert running.job.cancelled
    finally:
        running.job.cancel()
