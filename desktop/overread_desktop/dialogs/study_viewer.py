"""The images of one study, opened from a result."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from overread.domain.wording import count
from overread.operations.drifting.study_images import FindStudy, StudyImage, study_images
from overread_desktop.backend import Backend
from overread_desktop.pages.studies.case_viewer import CaseViewer
from overread_desktop.widgets.banner import Banner
from overread_desktop.widgets.basics import STRETCH, button, chooser, column, label, refill, row


class StudyViewer(QDialog):
    def __init__(self, parent: QWidget, backend: Backend, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Images")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._backend = backend
        self._images: Sequence[StudyImage] = ()
        self.banner, self.case_viewer = Banner(), CaseViewer(backend)
        self.choice = chooser("Image", letters=40)
        for waiting in (self.choice, self.case_viewer):
            waiting.hide()
        self.setMinimumWidth(560)
        self.body = column(
            label(title, "heading"),
            self.banner,
            (self.case_viewer, 1),
            row(self.choice, STRETCH, button("Close", self.reject)),
            gap=10,
            margin=16,
        )
        self.setLayout(self.body)
        self.choice.currentIndexChanged.connect(self._show_chosen)
        self.case_viewer.stepped.connect(self._step)

    def look_for(self, accession: str) -> None:
        # The last study's images must never stand under this one's name.
        self._images = ()
        self.choice.hide()
        self.case_viewer.show_case(Path(), None)
        self.banner.say("inconclusive", "Looking for its images…")
        request = FindStudy(accession=accession)
        self._backend.fetch(self, study_images, request, self._found, self.banner.complain)

    def show_images(self, images: Sequence[StudyImage], first: int = 0) -> None:
        self._images = images
        names = [f"{at.case.file}  ·  {at.data}" for at in images]
        refill(self.choice, [(name, position) for position, name in enumerate(names)])
        self.choice.setVisible(len(images) > 1)
        if self.case_viewer.isHidden():
            self.case_viewer.show()
            self.resize(820, 660)
        self.choice.setCurrentIndex(first)
        self._show_chosen()

    def done(self, result: int) -> None:
        # No answer may arrive once the dialog is deleted.
        for key in (self, self.case_viewer):
            self._backend.forget(key)
        super().done(result)

    def _found(self, images: list[StudyImage]) -> None:
        if not images:
            self.banner.say(
                "inconclusive",
                "The workspace holds no images of this study.",
                "Look it up in PACS, or export it and add its folder on the Studies page.",
            )
            return
        self.banner.hide()
        if (studies := len({(at.case.study, at.data) for at in images})) > 1:
            self.banner.say(
                "worse",
                f"{count(studies, 'study')} in the workspace go by this name.",
                "Check that the image is the right patient's.",
            )
        self.show_images(images)

    def _step(self, by: int) -> None:
        wanted = self.choice.currentIndex() + by
        if self._images:
            self.choice.setCurrentIndex(min(max(0, wanted), len(self._images) - 1))

    def _show_chosen(self) -> None:
        image = self._images[self.choice.currentIndex()]
        self.case_viewer.show_case(image.folder, image.case)


def open_study(parent: QWidget, backend: Backend, accession: str) -> StudyViewer:
    dialog = StudyViewer(parent, backend, f"Study {accession}")
    dialog.look_for(accession)
    dialog.open()
    return dialog
