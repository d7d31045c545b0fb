"""The Settings card for what Explain can be given besides: segmenters and a vision model."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from overread.domain.errors import InputError
from overread.operations.explaining import segmenters, vision
from overread.operations.operation import Request
from overread_desktop.backend import Backend
from overread_desktop.dialogs.form import FormDialog
from overread_desktop.widgets.basics import (
    button,
    card,
    chooser,
    column,
    confirm,
    label,
    refill,
    row,
)
from overread_desktop.widgets.path_field import PathField


class AddSegmenterDialog(FormDialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        intro = "A network that outlines anatomy. Its card is the .toml file beside it."
        super().__init__(parent, backend, "Add a segmenter", intro, "Add")
        self.file = PathField("Segmenter", "file", "Networks (*.onnx *.pt *.pt2 *.ts)")
        self.name = QLineEdit()
        self.form.addRow("File", self.file)
        self.form.addRow("Name", self.name)

    def send(self) -> None:
        if self.file.path() is None:
            raise InputError("Choose the segmenter's file.")
        given = {"file": self.file.path(), "name": self.name.text().strip()}
        self.run("Adding a segmenter", segmenters.add_segmenter, given, lambda _: None)


class InstallVisionDialog(FormDialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        intro = (
            "A language model that takes images, such as MedGemma, with its mmproj file. It "
            "drafts answers on the Explain page. Nothing checks a draft, and no report holds one."
        )
        super().__init__(parent, backend, "Install a vision model", intro, "Install")
        self.file = PathField("Vision model", "file", "GGUF (*.gguf)")
        self.projector = PathField("Image projector", "file", "GGUF (*.gguf)")
        self.form.addRow("Model", self.file)
        self.form.addRow("Projector", self.projector)

    def send(self) -> None:
        given = {"file": self.file.path(), "projector": self.projector.path()}
        if None in given.values():
            raise InputError("Choose both files.")
        self.run("Installing a vision model", vision.install_vision, given, lambda _: None)


class ExplainExtras(QWidget):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.segmenters, self.vision, self.added = label(), label(), chooser("Added segmenter")
        self._remove = button("Remove it…", self._remove_segmenter)
        self._remove_vision = button("Remove it…", self._remove_vision_model)
        add = button("Add a segmenter…", lambda: AddSegmenterDialog(self, backend).open())
        install = button("Install from files…", lambda: InstallVisionDialog(self, backend).open())
        outlining = row((self.segmenters, 1), self.added, self._remove, add)
        seeing = row((self.vision, 1), self._remove_vision, install)
        self.setLayout(column(card(label("Explanations", "heading"), outlining, seeing)))
        backend.jobs_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        fetch = self._backend.fetch
        fetch(self.segmenters, segmenters.list_segmenters, Request(), self._show_segmenters)
        fetch(self.vision, vision.show_vision, Request(), self._show_vision)

    def _show_segmenters(self, found: segmenters.Segmenters) -> None:
        self.segmenters.setText("\n".join(found.lines()))
        refill(self.added, ((at.name, at.name) for at in found.segmenters if not at.shipped))
        for control in (self.added, self._remove):
            control.setVisible(self.added.count() > 0)

    def _show_vision(self, status: vision.VisionStatus) -> None:
        self.vision.setText(next(status.lines()))
        self._remove_vision.setVisible(status.path is not None)

    def _remove_segmenter(self) -> None:
        request = segmenters.RemoveSegmenter(name=self.added.currentData())

        def remove() -> None:
            self._backend.start("Removing a segmenter", segmenters.remove_segmenter, request)

        confirm(self, f"Remove the segmenter '{request.name}'?", "Remove", remove)

    def _remove_vision_model(self) -> None:
        def remove() -> None:
            self._backend.start("Removing a model", vision.remove_vision, vision.RemoveVision())

        confirm(self, "Remove the vision model from this computer?", "Remove", remove)
