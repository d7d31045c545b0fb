from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.sources import Source
from overread.jobs.image_orders import RenderPng
from overread.operations.fields import Argument, UserPath
from overread.operations.indexing import index_folder
from overread.operations.operation import Context, Request, operation
from overread.store.files import check_destination, write_whole


class RenderImage(Request):
    file: Annotated[UserPath, Argument("FILE", positional=True)] = Field(
        description="an image, a volume, or the folder of one series"
    )
    out: Annotated[UserPath, Argument("X.png")]
    slice: Annotated[int | None, Argument("N")] = Field(
        None, ge=1, description="from 1 (default: a volume's middle slice, a clip's first frame)"
    )


class Written(Record):
    out: Path
    slice: int
    slices: int


@operation("data render")
def render_image(context: Context, request: RenderImage) -> Written:
    """Write an image as it is displayed, at full size."""
    check_destination(request.out, ".png")
    if request.out.resolve() == request.file.resolve():
        raise InputError(f"{request.out} is the image itself. Give another file name.")
    image = only_volume(context, request.file) if request.file.is_dir() else request.file
    index = None if request.slice is None else request.slice - 1
    rendered = context.workers.ask(RenderPng(image, index), context.job)
    write_whole(request.out, rendered.png)
    return Written(out=request.out, slice=rendered.slice + 1, slices=rendered.slices)


def only_volume(context: Context, folder: Path) -> Source:
    images = index_folder(context, folder).images
    if len(images) != 1:
        raise InputError(
            f"{folder} holds {len(images):,} images or volumes. Give one file, or the folder of "
            "one series."
        )
    ((file, image),) = images.items()
    return image.source(folder, file)
