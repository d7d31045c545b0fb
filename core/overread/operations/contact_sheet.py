"""A picture of what the catalogue's shifts do."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, cast

from pydantic import Field

from overread.domain import catalogue
from overread.domain.catalogue import ShiftInfo
from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.wording import count, join
from overread.jobs.sheet_orders import DrawSheet
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.rendering import only_volume
from overread.store.files import check_destination, write_whole
from overread_models.card import Modality
from overread_resources import read_toml


class CatalogueSheet(Request):
    out: Annotated[UserPath, Argument("X.png")] = Field(description="a .png, or a smaller .jpg")
    modality: Modality | None = Field(None, description="only the shifts that suit it")
    part: Literal["general", "radiography", "modalities", "scenarios"] | None = Field(
        None, description="only that part of the catalogue"
    )
    shift: Annotated[tuple[str, ...], Argument("NAME")] = Field(
        (), description="only this shift or scenario; may be repeated"
    )
    image: Annotated[UserPath | None, Argument("FILE")] = Field(
        None, description="an image, a volume, or the folder of one series (default: phantoms)"
    )
    slice: Annotated[int | None, Argument("N")] = Field(
        None, ge=1, description="of --image, from 1 (default: a volume's middle slice)"
    )


class SheetWritten(Record):
    out: Path
    shifts: tuple[str, ...]
    unchanged: tuple[str, ...]
    """Those of them that cannot change this image."""

    def lines(self) -> Iterator[str]:
        yield f"Drew {count(len(self.shifts), 'shift')}: {self.out}"
        if self.unchanged:
            yield f"No effect on this image: {join(list(self.unchanged))}."


@operation("catalogue-sheet")
def catalogue_sheet(context: Context, request: CatalogueSheet) -> SheetWritten:
    """Draw every shift at every default level, on phantoms or on an image of yours."""
    out, image = request.out, request.image
    as_jpeg = out.suffix.lower() == ".jpg"
    check_destination(out, ".jpg" if as_jpeg else ".png")
    if image and out.resolve() == image.resolve():
        raise InputError(f"{out} is the image itself. Give another file name.")
    if request.slice and not image:
        raise InputError("--slice chooses a slice of --image. Give that too, or leave it out.")
    chosen = _chosen(request)
    order = DrawSheet(
        rows=tuple((info.name, _modality(info, request)) for info in chosen),
        image=only_volume(context, image) if image and image.is_dir() else image,
        slice=None if request.slice is None else request.slice - 1,
        form="JPEG" if as_jpeg else "PNG",
    )
    sheet = context.workers.ask(order, context.job)
    write_whole(out, sheet.content)
    return SheetWritten(out=out, shifts=tuple(at.name for at in chosen), unchanged=sheet.unchanged)


def _chosen(request: CatalogueSheet) -> list[ShiftInfo]:
    if request.shift:
        if request.part:
            raise InputError("--shift and --part both choose the shifts. Give one of them.")
        return [catalogue.shift(name) for name in dict.fromkeys(request.shift)]
    if request.part == "scenarios":
        names = [*catalogue.scenarios()]
    elif request.part:
        names = [*read_toml(f"catalogue/shifts/{request.part}.toml")]
    else:
        names = [*catalogue.shifts(), *catalogue.scenarios()]
    infos = map(catalogue.shift, names)
    if suited := [info for info in infos if request.modality in (None, *info.modalities)]:
        return suited
    raise InputError(f"No shift of that part suits {request.modality}. Leave --part out.")


def _modality(info: ShiftInfo, request: CatalogueSheet) -> Modality:
    return request.modality or ("other" if request.image else cast(Modality, info.modalities[0]))
