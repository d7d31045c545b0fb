"""Going through a folder, so that every file ends up used, skipped or refused."""

import math
import os
import posixpath
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from overread.domain.cases import Excluded, ImageFacts
from overread.domain.errors import WorkerCrashed
from overread.domain.found import Found, LeftOut
from overread.imaging.series import Slice, assemble
from overread.jobs.image_orders import IndexFiles
from overread.jobs.job import Job
from overread.jobs.workers import Workers
from overread.operations.file_list import FileList, list_files
from overread.operations.operation import Context

_TRIES = 2
_FILES_WORTH_A_WORKER = 150
_MOST_WORKERS = 4
_LARGEST_SHARE = 500
_POLL_SECONDS = 0.1


@dataclass
class FolderIndex:
    folder: Path
    skipped: list[Excluded]
    refused: list[Excluded]
    images: dict[str, ImageFacts] = field(default_factory=dict)
    cells: dict[str, dict[str, str]] = field(default_factory=dict)
    """The labels and splits that array files give."""


def index_folder(context: Context, given: Path, *, volumes: bool = True) -> FolderIndex:
    listed = list_files(context, given)
    index = FolderIndex(listed.folder, listed.skipped, listed.refused)
    slices = []
    for file, answer in _answers(context, listed):
        if isinstance(answer, LeftOut):
            if answer.lists:
                index.refused += _missing_from_disc(listed, file, answer.lists)
            (index.refused if answer.damaged else index.skipped).append(answer.excluded)
        elif answer.placements and (volumes or answer.placements[1:]):
            slices += [Slice(file, answer.images[file], place) for place in answer.placements]
        else:
            index.images |= answer.images
            index.cells |= answer.cells
    context.job.report("Putting series together")
    series = assemble(slices)
    index.images = dict(sorted((index.images | series.images).items(), key=_in_order))
    index.skipped += series.skipped
    index.refused += series.refused
    return index


def _in_order(named: tuple[str, ImageFacts]) -> tuple[str, str, int]:
    """The entries of an array keep their order, in which it is read fastest."""
    name, image = named
    if image.parts and (part := image.parts[0]).array:
        return part.file, part.array, part.entry
    return name, "", 0


def _answers(context: Context, listed: FileList) -> Iterator[tuple[str, Found | LeftOut]]:
    files = listed.files
    lanes = min(os.cpu_count() or 1, _MOST_WORKERS, 1 + len(files) // _FILES_WORTH_A_WORKER)
    size = max(1, min(_LARGEST_SHARE, math.ceil(len(files) / (4 * lanes))))
    shares = [_Share(listed.folder, files[at : at + size]) for at in range(0, len(files), size)]
    job = Job()
    with ThreadPoolExecutor(lanes, "overread-index") as threads:
        try:
            futures = [threads.submit(share.read, context.workers, job) for share in shares]
            for share, future in zip(shares, futures, strict=True):
                while not future.done():
                    done = sum(len(each.answers) for each in shares)
                    context.job.report("Reading images", done / len(files))
                    wait([future], _POLL_SECONDS)
                future.result()
                yield from zip(share.files, share.answers, strict=True)
        finally:
            job.cancel()
            threads.shutdown(cancel_futures=True)


@dataclass
class _Share:
    folder: Path
    files: list[str]
    answers: list[Found | LeftOut] = field(default_factory=list)

    def read(self, workers: Workers, job: Job) -> None:
        crashes = 0
        while rest := tuple(self.files[len(self.answers) :]):
            try:
                for answer in workers.stream(IndexFiles(self.folder, rest), job):
                    self.answers.append(answer)
                    crashes = 0
            except WorkerCrashed:
                crashes += 1
            if crashes == _TRIES:
                # If a worker cannot even start, the file is not to blame: let that crash through.
                list(workers.stream(IndexFiles(self.folder, ()), job))
                reason = "it crashed the image decoder twice"
                blamed = Excluded(file=self.files[len(self.answers)], reason=reason)
                self.answers.append(LeftOut(blamed, damaged=True))
                crashes = 0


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
