"""Finding the cases that cannot be scored, before a cached score stands in for one."""

from pathlib import Path

from overread.domain.cases import Case
from overread.domain.found import LeftOut
from overread.imaging.faults import CHANGED, NOT_A_VOLUME, NOT_HOUNSFIELD, ImageFault
from overread.imaging.files import Files
from overread.jobs.job import Job
from overread.operations.operation import Context
from overread.operations.selection import Selection
from overread.operations.surveying import survey_files
from overread_models.card import ModelCard

_REMEDIES = {
    NOT_HOUNSFIELD: "Check its intensity.",
    NOT_A_VOLUME: "Choose a data set of volumes, or a 2-D model.",
}


def remedy_for(reason: str) -> str:
    return _REMEDIES.get(reason, "Connect the folder again, or add the studies anew.")


def unfit_cases(selection: Selection, card: ModelCard, job: Job) -> dict[str, str]:
    """By file, the reason."""
    cases = selection.cases
    parts = {part.file: part.sha256 for case in cases for part in case.image.parts_of(case.file)}
    file_faults = {}
    with Files() as files:
        for done, (file, sha256) in enumerate(parts.items()):
            job.report("Checking the files", done / len(parts))
            try:
                if files.sha256(selection.dataset.folder / file) != sha256:
                    file_faults[file] = CHANGED
            except ImageFault as fault:
                file_faults[file] = str(fault)
    faults = {}
    for case in cases:
        own = case.image.parts_of(case.file)
        if part := next((each for each in own if each.file in file_faults), None):
            reason = file_faults[part.file]
            faults[case.file] = (
                f"one of its slices cannot be used, as {reason}" if own[1:] else reason
            )
        elif card.input.depth and case.image.slices == 1:
            faults[case.file] = NOT_A_VOLUME
        elif card.input.intensity == "hu" and not case.image.hounsfield:
            faults[case.file] = NOT_HOUNSFIELD
    return faults


def undecodable_cases(context: Context, folder: Path, cases: list[Case]) -> dict[str, str]:
    """Of those that the import did not decode: by file, the reason."""
    waiting = [case for case in cases if not case.image.decoded]
    owners = {part.file: case.file for case in waiting for part in case.image.parts_of(case.file)}
    return {
        owners[file]: answer.excluded.reason
        for file, answer in survey_files(context, folder, list(owners), decode_all=True)
        if isinstance(answer, LeftOut)
    }
