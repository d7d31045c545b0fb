import numpy as np
from PySide6.QtWidgets import QWidget

from overread.domain.picture import Picture, window_limits
from overread.domain.preparations import CT_WINDOWS
from overread_desktop.widgets.basics import STRETCH, button, chooser, refill, row
from overread_desktop.widgets.viewer import Viewer

_CT_WINDOWS = {name.capitalize(): window for name, window in CT_WINDOWS.items()}
_GENERAL = ("As stored", "Full range", "Higher contrast")
_ZOOM_STEP = 1.25


class ViewerTools(QWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        view = viewer.view
        self.presets = chooser("Window preset", ((name, name) for name in _GENERAL))
        self.presets.activated.connect(self._apply_preset)
        self.setLayout(
            row(
                self.presets,
                STRETCH,
                button("Invert", view.invert, "tool"),
                button("−", lambda: view.magnify(1 / _ZOOM_STEP), "tool", "Zoom out"),
                button("+", lambda: view.magnify(_ZOOM_STEP), "tool", "Zoom in"),
                button("Reset", self._reset, "tool"),
                gap=6,
            )
        )

    def offer_presets_for(self, picture: Picture) -> None:
        """The chosen preset carries over to the new image; a dragged window does not."""
        names = (*_GENERAL, *(_CT_WINDOWS if picture.hounsfield else ()))
        refill(self.presets, ((name, name) for name in names))
        self._apply_preset()

    def _reset(self) -> None:
        self.presets.setCurrentIndex(0)
        self._viewer.view.reset()

    def _apply_preset(self) -> None:
        if picture := self._viewer.picture:
            self._viewer.view.set_window(_window(self.presets.currentData(), picture))


def _window(preset: str, picture: Picture) -> tuple[float, float] | None:
    if preset in _CT_WINDOWS:
        return window_limits(*_CT_WINDOWS[preset])
    if preset == "Full range":
        return float(picture.values.min()), float(picture.values.max())
    if preset == "Higher contrast":
        low, high = np.percentile(picture.values[::4, ::4], [10, 90])
        return float(low), float(high)
    return None
