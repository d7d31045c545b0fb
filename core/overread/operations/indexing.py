"""Going through a folder, so that every file ends up used, skipped or refused."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from overread.domain.cases import Excluded, ImageFacts
from overread.domain.errors import WorkerCrashed
from overread.jobs.tasks import IndexFiles, LeftOut
from overread.operations.operation import Context

_TRIES = 2


@dataclass
class FolderIndex:
    images: dict[str, ImageFacts] = field(default_factory=dict)
    skipped: list[Excluded] = field(default_factory=list)
    refused: list[Excluded] = field(default_factory=list)


def index_folder(context: Context, folder: Path) -> FolderIndex:
    index = FolderIndex()
    files = _list_files(context, folder, index)
    done, crashes = 0, 0
    while done < len(files):
        try:
            order = IndexFiles(folder, tuple(files[done:]))
            for answer in context.workers.stream(order, context.job):
                if isinstance(answer, LeftOut):
                    (index.refused if answer.damaged else index.skipped).append(answer.excluded)
                else:
                    index.images[files[done]] = answer
                done, crashes = done + 1, 0
                context.job.report("Reading images", done / len(files))
        except WorkerCrashed:
            crashes += 1
            if crashes == _TRIES:
                # If a worker cannot even start, the file is not to blame: let that crash through.
                list(context.workers.stream(IndexFiles(folder, ()), context.job))
                reason = "it crashed the image decoder twice"
                index.refused.append(Excluded(file=files[done], reason=reason))
                done, crashes = done + 1, 0
    return index


def _list_files(context: Context, folder: Path, index: FolderIndex) -> list[str]:
    def name(path: str | Path) -> str:
        return _printable(Path(path).relative_to(folder).as_posix())

    def refuse_folder(error: OSError) -> None:
        reason = f"the folder cannot be read: {error.strerror}"
        index.refused.append(Excluded(file=name(error.filename), reason=reason))

    files = []
    seen = {context.workspace.folder.resolve(): "it is Overread's own workspace"}
    seen.pop(folder.resolve(), None)
    for parent, folders, names in os.walk(folder, onerror=refuse_folder, followlinks=True):
        context.job.report("Listing files")
        if (real := Path(parent).resolve()) in seen:
            index.skipped.append(Excluded(file=name(parent), reason=seen[real]))
            folders.clear()
            continue
        seen[real] = "it is a link to a folder that has been read already"
        folders.sort(key=lambda each: (Path(parent, each).is_symlink(), each))
        for file in (Path(parent, each).relative_to(folder).as_posix() for each in names):
            if _printable(file) == file:
                files.append(file)
            else:
                reason = "its name is not valid Unicode; rename it"
                index.refused.append(Excluded(file=_printable(file), reason=reason))
    return sorted(files)


def _printable(file: str) -> str:
    return file.encode(errors="replace").decode()
