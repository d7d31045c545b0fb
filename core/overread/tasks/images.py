from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from overread.domain.errors import InputError
from overread.domain.found import Found, LeftOut
from overread.domain.picture import Picture
from overread.domain.sources import Source
from overread.domain.wording import count
from overread.imaging.faults import ImageFault
from overread.imaging.photo import png_bytes
from overread.imaging.read import Reader
from overread.imaging.survey import source_of_file, survey
from overread.jobs.image_orders import IndexFiles, ReadPicture, Rendered, RenderPng


def index_files(order: IndexFiles) -> Iterator[Found | LeftOut]:
    proven: set[str] | None = None if order.decode_all else set()
    with Reader() as reader:
        for file in order.files:
            yield survey(reader, order.folder, file, proven)


def read_picture(order: ReadPicture) -> Iterator[Picture]:
    with reading(order.source, order.slice) as reader:
        picture = next(reader.frames(order.source, [order.slice])).displayed(order.source.span)
    yield picture


def render_png(order: RenderPng) -> Iterator[Rendered]:
    source, index = opened_at(order.image, order.slice)
    (picture,) = read_picture(ReadPicture(source, index))
    yield Rendered(png_bytes(picture), index, len(source.slices))


def opened_at(image: Path | Source, index: int | None) -> tuple[Source, int]:
    if isinstance(source := image, Path):
        with _naming(source), Reader() as reader:
            source, opening = source_of_file(reader, source)
    else:
        opening = len(source.slices) // 2
    return source, opening if index is None else index


@contextmanager
def reading(source: Source, index: int) -> Iterator[Reader]:
    """For one slice. A fault, in reading it or in using it, names its file."""
    slices = source.slices
    if not 0 <= index < len(slices):
        raise InputError(f"There is no slice {index + 1:,}: it has {count(len(slices), 'slice')}.")
    with _naming(source.folder / slices[index][0].file), Reader() as reader:
        yield reader


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except ImageFault as fault:
        raise InputError(f"{path} cannot be shown: {fault}.") from fault
