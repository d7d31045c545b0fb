from collections.abc import Iterator
from pathlib import Path

from overread.domain.cases import Excluded, ImageFacts
from overread.domain.errors import InputError
from overread.domain.picture import Picture
from overread.imaging.faults import NotAnImage, UnusableImage
from overread.imaging.photo import png_bytes
from overread.imaging.read import read_image
from overread.jobs.tasks import IndexFiles, LeftOut, ReadPicture, RenderPng


def index_files(order: IndexFiles) -> Iterator[ImageFacts | LeftOut]:
    for file in order.files:
        try:
            yield read_image(order.folder / file)[1]
        except (NotAnImage, UnusableImage) as fault:
            yield LeftOut(Excluded(file=file, reason=str(fault)), isinstance(fault, UnusableImage))


def read_picture(order: ReadPicture) -> Iterator[Picture]:
    yield picture_of(order.path, order.sha256)


def render_png(order: RenderPng) -> Iterator[bytes]:
    yield png_bytes(picture_of(order.path))


def picture_of(path: Path, sha256: str | None = None) -> Picture:
    try:
        return read_image(path, sha256)[0]
    except (NotAnImage, UnusableImage) as fault:
        raise InputError(f"{path} cannot be shown: {fault}.") from fault
