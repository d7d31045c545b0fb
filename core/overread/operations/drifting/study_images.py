"""Finding the images behind a result, among the workspace's data sets."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from overread.domain.cases import Case
from overread.operations.operation import Context, Request, operation

_NAMES: tuple[Callable[[Case], str], ...] = (
    lambda case: case.image.accession,
    lambda case: case.image.study_uid,
    lambda case: case.file,
    lambda case: case.marked_file,
    lambda case: case.file.rpartition("/")[2],
)
"""From the most to the least telling."""


class FindStudy(Request):
    accession: str
    """Or a study UID, or a file as a data set names it."""


@dataclass(frozen=True)
class StudyImage:
    data: str
    folder: Path
    case: Case


@operation("study images")
def study_images(context: Context, request: FindStudy) -> list[StudyImage]:
    """Every image or volume of one study. Empty if no data set holds it."""
    datasets, wanted = context.workspace.datasets, request.accession.strip()
    # By hash, as data sets may overlap.
    matches: list[dict[str, StudyImage]] = [{} for _ in _NAMES]
    for dataset in datasets.all() if wanted else ():
        for case in datasets.cases(dataset.name):
            for name, found in zip(_NAMES, matches, strict=True):
                if name(case) == wanted:
                    image = StudyImage(dataset.name, dataset.folder, case)
                    found.setdefault(case.image.sha256, image)
    return list(next(filter(None, matches), {}).values())
