from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from overread.domain import wording
from overread.domain.cases import IRREGULARITY_WORDS, Case
from overread.domain.picture import Picture
from overread.domain.sources import Source
from overread.operations.viewing import ViewImage, view_image
from overread_desktop.backend import Backend
from overread_desktop.widgets.basics import column, holder, label, row
from overread_desktop.widgets.box_viewer import BoxViewer
from overread_desktop.widgets.viewer import View
from overread_desktop.widgets.viewer_tools import ViewerTools


class CaseViewer(QWidget):
    """One image or volume. The wheel goes through a volume's slices, or on to the next image."""

    stepped = Signal(int)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._source: Source | None = None
        self.viewer = BoxViewer(View(self), "Image", readout=True)
        self.tools = ViewerTools(self.viewer)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Slice")
        self.place, self._caption = label(wrap=False), label()
        self.place.setMinimumWidth(190)
        self._slices = holder(row((self.slider, 1), self.place))
        self._slices.hide()
        self.setLayout(column(self.tools, (self.viewer, 1), self._slices, self._caption))
        self.slider.valueChanged.connect(self._open_slice)
        self.viewer.stepped.connect(self._step)

    def show_case(self, folder: Path, case: Case | None) -> None:
        self._backend.forget(self)
        self._source = None
        # The last patient's image must never stand under this one's name.
        self.viewer.show_message("Opening…" if case else "")
        self.place.clear()
        self._caption.setText(_caption(case) if case else "")
        self._slices.setVisible(bool(case and case.image.slices > 1))
        if case:
            self.slider.setRange(0, case.image.slices - 1)
            self.slider.setValue(case.image.slices // 2)
            self._source = case.source(folder)
            self._open_slice(self.slider.value())

    def _step(self, by: int) -> None:
        if self._source and self._source.count > 1:
            self.slider.setValue(self.slider.value() + by)
        else:
            self.stepped.emit(by)

    def _open_slice(self, index: int) -> None:
        if (source := self._source) is None:
            return

        def show(picture: Picture) -> None:
            # A window that the user has dragged stays while the slices go by.
            opening = self.viewer.picture is None
            self.viewer.show_picture(picture)
            if opening:
                self.tools.offer_presets_for(picture)
            depth = f"  ·  {source.positions[index]:.1f} mm" if source.positions else ""
            self.place.setText(f"Slice {index + 1:,} of {source.count:,}{depth}")

        request = ViewImage(source=source, slice=index)
        self._backend.fetch(self, view_image, request, show, self.viewer.show_message, "pictures")


def _caption(case: Case) -> str:
    image = case.image
    parts = (image.patient_name.replace("^", " ").strip(), image.modality, image.view)
    line = "  ·  ".join(filter(None, (*parts, f"in reports: {case.pseudonym}")))
    flaws = [IRREGULARITY_WORDS[kind] for kind in image.irregularities]
    return f"{line}\nIt has {wording.join(flaws)}." if flaws else line
