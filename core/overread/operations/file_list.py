"""Every file in a folder, with zip archives taken as folders."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.imaging.faults import ImageFault
from overread.imaging.files import Files, named_as_archive
from overread.operations.operation import Context


@dataclass
class FileList:
    folder: Path
    files: list[str] = field(default_factory=list)
    skipped: list[Excluded] = field(default_factory=list)
    refused: list[Excluded] = field(default_factory=list)


def list_files(context: Context, given: Path) -> FileList:
    """`given` is a folder, an archive, a disc's DICOMDIR, or one file of images."""
    if given.is_dir():
        listed = _walk(context, given)
    elif not given.is_file():
        raise InputError(f"{given} does not exist. Give the folder that holds the images.")
    elif given.name.upper() == "DICOMDIR":
        listed = _walk(context, given.parent)
    elif named_as_archive(given):
        listed = FileList(given)
        try:
            _add_archive(listed, given, "")
        except ImageFault as fault:
            raise InputError(f"{given} cannot be added: {fault}.") from fault
    else:
        listed = FileList(given.parent)
        _add_file(listed, given.name)
    listed.files.sort()
    return listed


def _walk(context: Context, folder: Path) -> FileList:
    def name(path: str | Path) -> str:
        return _printable(Path(path).relative_to(folder).as_posix())

    def refuse_folder(error: OSError) -> None:
        reason = f"the folder cannot be read: {error.strerror}"
        listed.refused.append(Excluded(file=name(error.filename), reason=reason))

    listed = FileList(folder)
    seen = {context.workspace.folder.resolve(): "it is Overread's own workspace"}
    seen.pop(folder.resolve(), None)
    for parent, folders, names in os.walk(folder, onerror=refuse_folder, followlinks=True):
        context.job.report("Listing files")
        if (real := Path(parent).resolve()) in seen:
            listed.skipped.append(Excluded(file=name(parent), reason=seen[real]))
            folders.clear()
            continue
        seen[real] = "it is a link to a folder that has been read already"
        folders.sort(key=lambda each: (Path(parent, each).is_symlink(), each))
        for each in names:
            _add_file(listed, Path(parent, each).relative_to(folder).as_posix())
    return listed


def _add_file(listed: FileList, file: str) -> None:
    path = listed.folder / file
    if _printable(file) != file:
        reason = "its name is not valid Unicode; rename it"
        listed.refused.append(Excluded(file=_printable(file), reason=reason))
    elif named_as_archive(path) and path.is_file():
        try:
            _add_archive(listed, path, f"{file}/")
        except ImageFault as fault:
            listed.refused.append(Excluded(file=file, reason=str(fault)))
    else:
        listed.files.append(file)


def _add_archive(listed: FileList, path: Path, prefix: str) -> None:
    with Files() as files:
        inside = files.list_archive(path)
    listed.files += [prefix + file for file in inside.files]
    listed.refused += [Excluded(file=prefix + at, reason=why) for at, why in inside.refused.items()]


def _printable(file: str) -> str:
    return file.encode(errors="replace").decode()
