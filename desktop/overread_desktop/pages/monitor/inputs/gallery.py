"""The most unusual current images, beside typical ones of the reference."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QScrollArea, QWidget

from overread.domain.drift import Example
from overread.operations.drifting.latest import OpenedDrift
from overread.operations.drifting.study_images import StudyImage
from overread.operations.viewing import ViewImage, view_image
from overread_desktop.backend import Backend
from overread_desktop.dialogs.study_viewer import StudyViewer
from overread_desktop.widgets.basics import STRETCH, button, column, holder, label, row, set_content

_SIDE = 92
_TYPICAL_SHOWN = 3
_HEIGHT = _SIDE + 70


class Gallery(QScrollArea):
    def __init__(self, backend: Backend) -> None:
        super().__init__(widgetResizable=True)
        self._backend = backend
        self.thumbnails: list[QPushButton] = []
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(_HEIGHT)

    def show_drift(self, opened: OpenedDrift) -> None:
        for thumbnail in self.thumbnails:
            self._backend.forget(thumbnail)
        self.thumbnails = []
        typical = self._group(
            "Typical of the reference", opened.drift.typical[:_TYPICAL_SHOWN], opened
        )
        unusual = self._group("Most unusual now", opened.drift.unusual, opened)
        set_content(self, holder(row(typical, unusual, STRETCH, gap=22)))

    def _group(self, title: str, examples: tuple[Example, ...], opened: OpenedDrift) -> QLayout:
        held = [opened.images[at.pseudonym] for at in examples if at.pseudonym in opened.images]
        tiles = (self._tile(at, opened.images.get(at.pseudonym), held, title) for at in examples)
        return column(
            label(title, "strong", wrap=False), row(*tiles, STRETCH, gap=5), STRETCH, gap=4
        )

    def _tile(
        self, example: Example, image: StudyImage | None, group: list[StudyImage], title: str
    ) -> QLayout:
        def open_viewer() -> None:
            if image:
                viewer = StudyViewer(self, self._backend, title)
                viewer.show_images(group, group.index(image))
                viewer.open()

        tip = (
            f"{example.file}\n{example.distance:.1f} times as far from the reference as a typical "
            f"image of it, and further than {example.beyond:.1%} of them. Click to open."
        )
        thumbnail = button("" if image else "Removed", open_viewer, tip=tip)
        thumbnail.setAccessibleName(example.pseudonym)
        thumbnail.setStyleSheet("QPushButton { padding: 0; background: black; color: silver; }")
        thumbnail.setFixedSize(_SIDE + 6, _SIDE + 6)
        thumbnail.setIconSize(QSize(_SIDE, _SIDE))
        thumbnail.setEnabled(image is not None)
        self.thumbnails.append(thumbnail)
        if image:
            self._backend.compute(
                thumbnail,
                "pictures",
                partial(_small, self._backend, image),
                lambda small: thumbnail.setIcon(QIcon(QPixmap.fromImage(small))),
                lambda message: thumbnail.setText("Unreadable"),
            )
        caption: QWidget = label(f"distance {example.distance:.1f}", "small", wrap=False)
        return column(thumbnail, caption, gap=1)


def _small(backend: Backend, image: StudyImage) -> QImage:
    source = image.case.source(image.folder)
    picture = backend.session.execute(view_image, ViewImage(source=source, slice=source.count // 2))
    step = max(1, min(picture.values.shape[:2]) // (4 * _SIDE))
    shown = replace(picture, values=picture.values[::step, ::step]).displayed()
    pixels = np.ascontiguousarray(np.broadcast_to(np.atleast_3d(shown), (*shown.shape[:2], 3)))
    rgb = np.rint(pixels * 255).astype(np.uint8)
    whole = QImage(
        rgb.data, rgb.shape[1], rgb.shape[0], rgb.strides[0], QImage.Format.Format_RGB888
    )
    smooth = Qt.TransformationMode.SmoothTransformation
    return whole.copy().scaled(2 * _SIDE, 2 * _SIDE, Qt.AspectRatioMode.KeepAspectRatio, smooth)
