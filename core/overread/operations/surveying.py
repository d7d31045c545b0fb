"""Having files read by several workers, of which any may be killed by a file."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from overread.domain.cases import Excluded
from overread.domain.errors import WorkerCrashed
from overread.domain.found import Found, LeftOut
from overread.jobs.image_orders import IndexFiles
from overread.jobs.job import Job
from overread.jobs.workers import Workers
from overread.operations.operation import Context

_TRIES = 2
_FILES_WORTH_A_WORKER = 150
_MOST_WORKERS = 4
_LARGEST_SHARE = 500
_POLL_SECONDS = 0.1


def survey_files(
    context: Context, folder: Path, files: list[str], decode_all: bool
) -> Iterator[tuple[str, Found | LeftOut]]:
    lanes = min(os.cpu_count() or 1, _MOST_WORKERS, 1 + len(files) // _FILES_WORTH_A_WORKER)
    size = max(1, min(_LARGEST_SHARE, math.ceil(len(files) / (4 * lanes))))
    shares = [
        _Share(folder, files[at : at + size], decode_all) for at in range(0, len(files), size)
    ]
    job, passed_on = Job(), 0
    with ThreadPoolExecutor(lanes, "overread-index") as threads:
        try:
            futures = [threads.submit(share.read, context.workers, job) for share in shares]
            for share, future in zip(shares, futures, strict=True):
                while not future.done():
                    done = passed_on + sum(len(each.answers) for each in shares)
                    context.job.report("Reading images", done / len(files))
                    wait([future], _POLL_SECONDS)
                future.result()
                yield from zip(share.files, share.answers, strict=True)
                passed_on += len(share.answers)
                share.answers.clear()
        finally:
            job.cancel()
            threads.shutdown(cancel_futures=True)


@dataclass
class _Share:
    folder: Path
    files: list[str]
    decode_all: bool
    answers: list[Found | LeftOut] = field(default_factory=list)

    def read(self, workers: Workers, job: Job) -> None:
        crashes = 0
        while rest := tuple(self.files[len(self.answers) :]):
            try:
                for answer in workers.stream(IndexFiles(self.folder, rest, self.decode_all), job):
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
