import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QWidget

from overread.domain.picture import Picture
from overread_desktop.widgets.basics import row
from overread_desktop.widgets.viewer import View, Viewer
from overread_desktop.widgets.viewer_tools import ViewerTools

CENTRE = QPoint(100, 100)


@pytest.fixture
def panes(qtbot):
    holder = QWidget()
    view = View(holder)
    viewers = [Viewer(view, "left"), Viewer(view, "right")]
    for viewer in viewers:
        viewer.setFixedSize(200, 200)
        viewer.show_picture(Picture(np.full((50, 50), 20, np.float32), 0, 100, hounsfield=True))
    holder.setLayout(row(*viewers))
    qtbot.addWidget(holder)
    holder.show()
    yield viewers
    holder.close()


def grey(viewer, at=CENTRE):
    return viewer.grab().toImage().pixelColor(at).red()


def drag(qtbot, viewer, button, by):
    qtbot.mousePress(viewer, button, pos=CENTRE)
    qtbot.mouseMove(viewer, CENTRE + by)
    qtbot.mouseRelease(viewer, button, pos=CENTRE + by)


def wheel(viewer, modifier=Qt.KeyboardModifier.NoModifier):
    point, phase = QPointF(CENTRE), Qt.ScrollPhase.NoScrollPhase
    turn = (QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, modifier, phase, False)
    viewer.wheelEvent(QWheelEvent(point, point, *turn))


def test_dragging_down_darkens_both_linked_panes(qtbot, panes):
    assert grey(panes[1]) == 51
    drag(qtbot, panes[0], Qt.MouseButton.LeftButton, QPoint(0, 40))
    assert grey(panes[0]) == grey(panes[1]) == pytest.approx(25.5, abs=1)


def test_invert_pan_zoom_and_reset(qtbot, panes):
    left, right = panes
    left.view.invert()
    assert grey(right) == 204
    drag(qtbot, left, Qt.MouseButton.RightButton, QPoint(50, 0))
    assert (grey(right, QPoint(40, 100)), grey(right, QPoint(60, 100))) == (0, 204)
    qtbot.mouseDClick(left, Qt.MouseButton.LeftButton)
    assert grey(right, QPoint(5, 5)) == 51
    wheel(left, Qt.KeyboardModifier.ControlModifier)
    assert grey(right, QPoint(5, 5)) == 0


def test_the_wheel_steps_through_images(qtbot, panes):
    with qtbot.waitSignal(panes[0].stepped) as turned:
        wheel(panes[0])
    assert turned.args == [1]


def test_ct_presets_are_in_hounsfield_units(qtbot, panes):
    qtbot.addWidget(tools := ViewerTools(panes[0]))
    tools.offer_presets_for(panes[0].picture)
    tools.presets.setCurrentText("Soft tissue")
    tools.presets.activated.emit(0)
    assert panes[0].view.applied_to(panes[0].picture).level_and_width == (40, 400)
    assert grey(panes[0]) == round(255 * 180 / 399)


def test_the_keyboard_steps_zooms_and_resets(panes, qtbot):
    left, right = panes
    with qtbot.waitSignal(left.stepped) as stepped:
        qtbot.keyClick(left, Qt.Key.Key_Up)
    assert stepped.args == [-1]
    qtbot.keyClick(left, Qt.Key.Key_Plus)
    assert right.view.zoom > 1
    qtbot.keyClick(left, Qt.Key.Key_0)
    assert right.view.zoom == 1
