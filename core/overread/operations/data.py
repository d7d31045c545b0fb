from collections import Counter
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.cases import Case, Dataset
from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.runs import now
from overread.domain.wording import count
from overread.jobs.tasks import RenderPng
from overread.operations.fields import Argument, NewName, UserPath
from overread.operations.indexing import FolderIndex, index_folder
from overread.operations.models import Removed
from overread.operations.operation import Context, Request, operation
from overread.store.files import check_destination, write_whole
from overread.tables.join import read_label_table
from overread.tables.labelling import label_from_folders, label_from_table


class AddData(Request):
    folder: Annotated[UserPath, Argument("FOLDER", positional=True)] = Field(
        description="DICOM, PNG, JPEG or TIFF files, at any depth"
    )
    name: NewName
    labels: Annotated[UserPath | None, Argument("TABLE")] = Field(
        None, description="a CSV or XLSX table, joined by file name, accession number or UID"
    )


class RemoveData(Request):
    name: Annotated[str, Argument("NAME", positional=True)]

    def needs_approval(self) -> str:
        return f"removing the data set '{self.name}'"


class RenderImage(Request):
    file: Annotated[UserPath, Argument("FILE", positional=True)]
    out: Annotated[UserPath, Argument("X.png")]


class Written(Record):
    out: Path


@operation("data add", recorded=True)
def add_data(context: Context, request: AddData) -> Dataset:
    """Add a folder of studies, labelled by a table or by a folder per class."""
    if not request.folder.is_dir():
        raise InputError(
            f"{request.folder} is not a folder. Give the folder that holds the images."
        )
    if context.workspace.datasets.find(request.name):
        raise InputError(
            f"There is already a data set named '{request.name}'. "
            "Choose another name, or remove that one first."
        )
    table = read_label_table(request.labels) if request.labels else None
    index = index_folder(context, request.folder)
    if not index.images:
        raise _nothing_usable(request.folder, index)
    labelling = label_from_table(index.images, table) if table else label_from_folders(index.images)
    cases = labelling.cases
    dataset = Dataset(
        name=request.name,
        folder=request.folder,
        added_at=now(),
        added=len(cases),
        labelled=labelling.labelled,
        patients=len({case.patient for case in cases}),
        colour=any(case.image.colour for case in cases),
        label_source=labelling.source,
        label_table_sha256=table.sha256 if table else None,
        joined_by=labelling.joined_by,
        columns=labelling.columns,
        label_columns=labelling.label_columns,
        splits=dict(sorted(Counter(case.split for case in cases if case.split).items())),
        skipped=(*index.skipped, *labelling.skipped),
        refused=tuple(index.refused),
        warnings=(*labelling.warnings, *_image_warnings(cases)),
    )
    context.job.report("Saving")
    context.workspace.datasets.add(dataset, cases)
    return dataset


@operation("data remove", recorded=True)
def remove_data(context: Context, request: RemoveData) -> Removed:
    """Remove a data set from the workspace. The image files are not touched."""
    context.workspace.datasets.remove(request.name)
    return Removed(removed=request.name)


@operation("data render")
def render_image(context: Context, request: RenderImage) -> Written:
    """Write an image as it is displayed, at full size."""
    check_destination(request.out, ".png")
    if request.out.resolve() == request.file.resolve():
        raise InputError(f"{request.out} is the image itself. Give another file name.")
    write_whole(request.out, context.workers.ask(RenderPng(request.file), context.job))
    return Written(out=request.out)


def _nothing_usable(folder: Path, index: FolderIndex) -> InputError:
    left_out = index.refused + index.skipped
    if not left_out:
        return InputError(f"{folder} is empty. Give the folder that holds the images.")
    return InputError(
        f"{folder} holds no usable image: {count(len(index.refused), 'file')} refused and "
        f"{len(index.skipped):,} skipped. The first is {left_out[0].file}: {left_out[0].reason}."
    )


def _image_warnings(cases: list[Case]) -> list[str]:
    warnings = []
    if copies := len(cases) - len({case.image.sha256 for case in cases}):
        warnings.append(f"Exact copies of another file in the folder: {copies:,}.")
    if scaled := sum(case.image.scaling == "data_range" for case in cases):
        warnings.append(
            f"Images that state no window, and are shown from their darkest to their brightest "
            f"pixel: {scaled:,}."
        )
    return warnings
