"""Having each file read: HL7 in this process, and DICOM by workers."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from overread.domain.messages import Choices, Harvest
from overread.feeds.messages.hl7_reports import read_hl7
from overread.feeds.messages.kinds import START_BYTES, kind_of
from overread.imaging.faults import ImageFault, UnusableImage, decoding
from overread.imaging.files import Files
from overread.jobs.job import Job
from overread.jobs.message_orders import ReadReports
from overread.operations.operation import Context
from overread.tables.limits import MAX_FILE_BYTES

_NAMED_AS_MESSAGES = (".hl7", ".oru", ".dcm", ".dicom", ".sr")
_FILES_WORTH_A_WORKER = 300
_MOST_WORKERS = 4
_MESSAGES_BETWEEN_REPORTS = 1000
_POLL_SECONDS = 0.1


def gather(
    context: Context, folder: Path, names: Sequence[str], choices: Choices, harvest: Harvest
) -> None:
    """Each file ends up among the harvest's reports, or is skipped or refused."""
    dicom = []
    with Files() as files:
        for done, name in enumerate(names):
            context.job.report("Reading messages", done / len(names))
            try:
                content = _unless_dicom(files, folder / name)
            except ImageFault as fault:
                harvest.refuse(name, str(fault))
                continue
            if content is None:
                dicom.append(name)
            elif kind_of(content[:START_BYTES]):
                for number, part in enumerate(read_hl7(content, name, choices), 1):
                    harvest.extend(part)
                    if number % _MESSAGES_BETWEEN_REPORTS == 0:
                        context.job.report("Reading messages", done / len(names))
            elif is_named_as_message(Path(name)):
                harvest.refuse(name, "it is neither HL7 nor DICOM" if content else "it is empty")
            else:
                harvest.skip(name, "it is neither HL7 nor DICOM")
    if dicom:
        for part in _read_dicom(context, folder, dicom, choices):
            harvest.extend(part)


def is_named_as_message(path: Path) -> bool:
    return path.suffix.lower() in _NAMED_AS_MESSAGES and not path.name.startswith("._")


def _unless_dicom(files: Files, path: Path) -> bytes | None:
    """All of an HL7 file, and the start of any other."""
    with decoding(), files.open(path) as stream:
        start = stream.read(START_BYTES)
        if (kind := kind_of(start)) != "hl7":
            return None if kind else start
        if stream.seek(0, os.SEEK_END) > MAX_FILE_BYTES:
            raise UnusableImage(f"it is over the limit of {MAX_FILE_BYTES:,} bytes; split it")
        stream.seek(0)
        return stream.read()


def _read_dicom(
    context: Context, folder: Path, names: list[str], choices: Choices
) -> list[Harvest]:
    lanes = min(os.cpu_count() or 1, _MOST_WORKERS, 1 + len(names) // _FILES_WORTH_A_WORKER)
    size, job = math.ceil(len(names) / lanes), Job()
    answers: dict[int, list[Harvest]] = {start: [] for start in range(0, len(names), size)}

    def read(start: int) -> None:
        order = ReadReports(folder, tuple(names[start : start + size]), choices)
        for answer in context.workers.stream(order, job):
            answers[start].append(answer)

    with ThreadPoolExecutor(lanes, "overread-reports") as threads:
        try:
            futures = [threads.submit(read, start) for start in answers]
            while wait(futures, _POLL_SECONDS).not_done:
                done = sum(map(len, answers.values()))
                context.job.report("Reading structured reports", done / len(names))
        finally:
            job.cancel()
    for future in futures:
        future.result()
    return [answer for share in answers.values() for answer in share]
