import shutil
from collections import Counter
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.cases import IRREGULARITY_WORDS, Case, Dataset
from overread.domain.errors import InputError
from overread.domain.exclusions import excluded_by
from overread.domain.inclusion import Inclusion
from overread.domain.runs import now
from overread.domain.wording import count
from overread.operations.fields import Argument, NewName, UserPath
from overread.operations.indexing import MOST_FILES_ALL_DECODED, FolderIndex, index_folder
from overread.operations.models import Removed
from overread.operations.operation import Context, Request, operation
from overread.tables.arrays import label_from_arrays
from overread.tables.conflicts import conflicts
from overread.tables.join import read_label_table
from overread.tables.labelling import label_from_folders, label_from_table


class AddData(Request):
    folder: Annotated[UserPath, Argument("FOLDER", positional=True)] = Field(
        description="images and volumes at any depth; or a zip, DICOMDIR, NIfTI, NRRD or .npz"
    )
    name: NewName
    labels: Annotated[UserPath | None, Argument("TABLE")] = Field(
        None, description="a CSV or XLSX table, joined by file name, accession number or UID"
    )
    sheet: Annotated[str | None, Argument("NAME")] = Field(
        None, description="the workbook's sheet, where several hold data"
    )
    separate_slices: bool = Field(
        False, description="keep each CT, MR or PET file an image of its own, to label by slice"
    )
    decode_all: bool = Field(
        False, description=f"decode every compressed file, even of over {MOST_FILES_ALL_DECODED:,}"
    )


class RemoveData(Request):
    name: Annotated[str, Argument("NAME", positional=True)]

    def needs_approval(self) -> str:
        return f"removing the data set '{self.name}'"


@operation("data add", recorded=True)
def add_data(context: Context, request: AddData) -> Dataset:
    """Add a folder of studies, labelled by a table or by a folder per class."""
    if context.workspace.datasets.find(request.name):
        raise InputError(
            f"There is already a data set named '{request.name}'. "
            "Choose another name, or remove that one first."
        )
    table = read_label_table(request.labels, request.sheet) if request.labels else None
    index = index_folder(
        context, request.folder, volumes=not request.separate_slices, decode_all=request.decode_all
    )
    if not index.images:
        raise _nothing_usable(request.folder, index)
    if table:
        labelling = label_from_table(index.images, table)
    elif any(index.cells.values()):
        labelling = label_from_arrays(index.images, index.cells)
    else:
        labelling = label_from_folders(index.images)
    cases = labelling.cases
    dataset = Dataset(
        name=request.name,
        folder=index.folder,
        added_at=now(),
        added=len(cases),
        volumes=sum(case.image.slices > 1 for case in cases),
        files=len({part.file for case in cases for part in case.image.parts_of(case.file)}),
        studies=len({case.study for case in cases}),
        excluded=len(excluded_by(Inclusion(), cases)),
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
        warnings=(
            *labelling.warnings,
            *_image_warnings(cases),
            *conflicts(cases, labelling.label_columns),
        ),
    )
    context.job.report("Saving")
    context.workspace.datasets.add(dataset, cases)
    return dataset


@operation("data remove", recorded=True)
def remove_data(context: Context, request: RemoveData) -> Removed:
    """Remove a data set from the workspace. The image files are not touched."""
    context.workspace.datasets.remove(request.name)
    for copies in (context.workspace.site_cache, context.workspace.assistant_cache):
        shutil.rmtree(copies, ignore_errors=True)
    return Removed(removed=request.name)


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
    if waiting := sum(not case.image.decoded for case in cases):
        warnings.append(
            f"Compressed images that are complete, but will first be decoded when they are scored "
            f"or viewed: {waiting:,}."
        )
    if incomplete := {case.study for case in cases if case.image.study_incomplete}:
        warnings.append(
            f"Studies that have a refused file, and so are left out of audits: {len(incomplete):,}."
        )
    for kind, words in IRREGULARITY_WORDS.items():
        if files := [case.file for case in cases if kind in case.image.irregularities]:
            warnings.append(f"Volumes with {words}: {len(files):,}, the first being {files[0]}.")
    return warnings
