"""Decoding a file once, to prove it and to note what it holds."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overread.domain.cases import Excluded, ImageFacts
from overread.domain.found import Found, LeftOut
from overread.domain.sources import Part, Placement, Source
from overread.imaging.arrays import ArrayFile
from overread.imaging.dicom_file import MediaIndex
from overread.imaging.dicom_stack import lost_header
from overread.imaging.faults import ImageFault, NotAnImage, UnusableImage, decoding
from overread.imaging.formats import format_of
from overread.imaging.losses import LostImage
from overread.imaging.read import Reader, checked_frame
from overread.imaging.series import Slice, assemble
from overread.imaging.stack import Stack

_UNDECODED = {"decoded": False}
_HEADER_BYTES = 2**17


def survey(
    reader: Reader, folder: Path, file: str, proven: set[str] | None = None
) -> Found | LeftOut:
    """`proven` collects the codecs that have worked, whose later files need not be decoded."""
    try:
        opened, sha256 = reader.contents(folder / file)
        with decoding():
            if isinstance(opened, ArrayFile):
                return _survey_arrays(opened, file, sha256)
            if opened.localiser:
                raise NotAnImage("it is a localiser")
            if proven and opened.codec in proven and (sketch := opened.sketch()):
                opened = replace(opened, frame=lambda _: sketch, facts=opened.facts | _UNDECODED)
            facts, placements = describe(opened, Part(file=file, sha256=sha256), sha256)
            if proven is not None and opened.codec:
                proven.add(opened.codec)
            return Found({file: facts}, placements=placements)
    except NotAnImage as fault:
        listed = fault.files if isinstance(fault, MediaIndex) else ()
        return LeftOut(Excluded(file=file, reason=str(fault)), damaged=False, lists=listed)
    except ImageFault as fault:
        return _refused(reader, folder / file, Excluded(file=file, reason=str(fault)))


def _refused(reader: Reader, path: Path, excluded: Excluded) -> LeftOut:
    with suppress(ImageFault), decoding(), reader.open(path) as stream:
        start = stream.read(_HEADER_BYTES)
        if format_of(path, start) == "dicom" and (header := lost_header(start)):
            return LostImage(excluded, damaged=True, header=header)
    return LeftOut(excluded, damaged=True)


def source_of_file(reader: Reader, path: Path) -> tuple[Source, int]:
    """The file's first image or volume, or the array entry that the path names below it, with
    the slice to open at."""
    holder = next((at for at in path.parents if at.suffix == ".npz" and at.is_file()), path)
    opened, sha256 = reader.contents(holder)
    part, file = Part(file=holder.name, sha256=sha256), holder.name
    with decoding():
        if isinstance(opened, ArrayFile):
            array, entry = _named_entry(opened, path.relative_to(holder).parts)
            part = part.model_copy(update={"array": array, "entry": entry})
            opened, sha256 = opened.entry(array, entry)
        image, placements = describe(opened, part, sha256)
    volumes = assemble(Slice(file, image, place) for place in placements).images
    image = next(iter(volumes.values()), image)
    is_clip = image.is_dicom and not image.positions
    return image.source(holder.parent, file), 0 if is_clip else image.slices // 2


def _named_entry(arrays: ArrayFile, below: tuple[str, ...]) -> tuple[str, int]:
    names = [name for name, _, _ in arrays.splits()]
    match below:
        case (array, entry) if array in names and entry.isdecimal():
            if int(entry) < arrays.length(array):
                return array, int(entry)
    raise UnusableImage(f"name one of its entries after it, as in .npz/{names[0]}/0")


def describe(stack: Stack, part: Part, sha256: str) -> tuple[ImageFacts, tuple[Placement, ...]]:
    spans: list[float] = []
    placements, scalings, hounsfield, colour = [], set(), True, False
    for index in range(stack.count):
        frame = checked_frame(stack, index)
        scalings.add(frame.scaling)
        hounsfield &= frame.hounsfield
        colour = colour or frame.displayed().colour
        if stack.count > 1:
            spans += frame.span
        if placement := stack.place(index, frame):
            placements.append(placement)
    frames = {
        "frames": tuple(range(stack.count)),
        "instance_uid": stack.facts.get("instance_uid", ""),
    }
    stretched = "data_range" in scalings
    facts = ImageFacts(
        sha256=sha256,
        rows=frame.stored.shape[0],
        columns=frame.stored.shape[1],
        colour=colour,
        scaling="data_range" if stretched else frame.scaling,
        hounsfield=hounsfield,
        parts=(part.model_copy(update=frames),) if stack.count > 1 or part.array else (),
        span=(min(spans), max(spans)) if spans and stretched else None,
        **{"is_dicom": False} | stack.facts,
    )
    return facts, tuple(placements) if len(placements) == stack.count else ()


def _survey_arrays(arrays: ArrayFile, file: str, sha256: str) -> Found:
    found = Found({})
    for array, split, labels in arrays.splits():
        for entry in range(arrays.length(array)):
            stack, digest = arrays.entry(array, entry)
            name = f"{file}/{array}/{entry}"
            part = Part(file=file, sha256=sha256, array=array, entry=entry)
            found.images[name] = describe(stack, part, digest)[0]
            found.cells[name] = {"split": split} if split else {}
            if labels is not None:
                found.cells[name] |= _label_cells(labels[entry])
    if not found.images:
        raise NotAnImage("its arrays are empty")
    return found


def _label_cells(row: NDArray[Any]) -> dict[str, str]:
    if (row != np.rint(row)).any():
        raise UnusableImage("its labels are not whole numbers")
    names = [f"label {at}" for at in range(len(row))] if len(row) > 1 else ["label"]
    return {name: str(int(value)) for name, value in zip(names, row, strict=True)}
