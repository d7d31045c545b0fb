"""Going through a folder, so that every file ends up used, skipped or refused."""

import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path

from overread.domain.cases import Excluded, ImageFacts
from overread.domain.found import LeftOut
from overread.imaging.losses import LostImage, with_losses
from overread.imaging.series import Slice, assemble
from overread.operations.file_list import FileList, list_files
from overread.operations.operation import Context
from overread.operations.surveying import survey_files

MOST_FILES_ALL_DECODED = 1000


@dataclass
class FolderIndex:
    folder: Path
    skipped: list[Excluded]
    refused: list[Excluded]
    images: dict[str, ImageFacts] = field(default_factory=dict)
    cells: dict[str, dict[str, str]] = field(default_factory=dict)
    """The labels and splits that array files give."""


def index_folder(
    context: Context, given: Path, *, volumes: bool = True, decode_all: bool = False
) -> FolderIndex:
    listed = list_files(context, given)
    index = FolderIndex(listed.folder, listed.skipped, listed.refused)
    decode_all = decode_all or len(listed.files) <= MOST_FILES_ALL_DECODED
    slices, lost, discs = [], [], []
    for file, answer in survey_files(context, listed.folder, listed.files, decode_all):
        if isinstance(answer, LeftOut):
            if answer.lists:
                index.refused += _missing_from_disc(listed, file, answer.lists)
                discs.append(file.removesuffix(posixpath.basename(file)))
            if isinstance(answer, LostImage):
                lost.append(answer.header)
            (index.refused if answer.damaged else index.skipped).append(answer.excluded)
        elif answer.placements and (volumes or answer.placements[1:]):
            slices += [Slice(file, answer.images[file], place) for place in answer.placements]
        else:
            index.images |= answer.images
            index.cells |= answer.cells
    context.job.report("Putting series together")
    series = assemble(slices)
    refused = {each.file for each in series.refused}
    lost += [dict(each.image) for each in slices if each.file in refused]
    images = with_losses(index.images | series.images, lost)
    index.images = dict(sorted(images.items(), key=_in_order))
    _skip_pictures_on_discs(index, tuple(discs))
    index.skipped += series.skipped
    index.refused += series.refused
    return index


def _in_order(named: tuple[str, ImageFacts]) -> tuple[str, str, int]:
    """The entries of an array keep their order, in which it is read fastest."""
    name, image = named
    if image.parts and (part := image.parts[0]).array:
        return part.file, part.array, part.entry
    return name, "", 0


def _skip_pictures_on_discs(index: FolderIndex, discs: tuple[str, ...]) -> None:
    """A disc also holds its viewer's icons, and JPEG copies of its images for a web browser."""
    reason = "it is a picture beside a DICOMDIR, such as a preview or a viewer's icon"
    for file, image in list(index.images.items()):
        if file.startswith(discs) and not (image.is_dicom or image.parts):
            del index.images[file]
            index.skipped.append(Excluded(file=file, reason=reason))


def _missing_from_disc(
    listed: FileList, dicomdir: str, promised: tuple[str, ...]
) -> list[Excluded]:
    def plain(file: str) -> str:
        """Copying from a disc may change the case, or keep its version suffix."""
        return re.sub(r"\.?(;1)?$", "", file.replace("\\", "/").casefold())

    present = {plain(file) for file in (*listed.files, *(each.file for each in listed.refused))}
    paths = dict.fromkeys(posixpath.join(posixpath.dirname(dicomdir), file) for file in promised)
    reason = "the DICOMDIR lists it, but it is missing"
    return [Excluded(file=path, reason=reason) for path in paths if plain(path) not in present]
