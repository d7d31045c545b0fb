import csv
import io
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.plan import CLEAN
from overread.domain.pooling import pooling_text
from overread.domain.record import Record
from overread.domain.wording import inert
from overread.operations.fields import Argument, DataName, DeviceChoice, ModelName, Split, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.score_gathering import gather_scores
from overread.operations.selection import select
from overread.operations.studies import group_studies, study_scores, whole_studies
from overread.store.files import check_destination, sha256_of, write_whole


class Score(Request):
    model: ModelName
    data: DataName
    out: Annotated[UserPath, Argument("X.csv")]
    split: Split = None
    per_study: bool = Field(False, description="one row for each study, named by its first file")
    device: DeviceChoice = None


class ScoresWritten(Record):
    out: Path
    scored: int
    unreadable: tuple[Excluded, ...]
    excluded: tuple[Excluded, ...]
    """By the inclusion rules. They have no row."""
    pooling: str
    devices: tuple[str, ...]


@operation("score", recorded=True)
def score(context: Context, request: Score) -> ScoresWritten:
    """Write a model's score for each image or volume to a CSV file."""
    check_destination(request.out, ".csv")
    model = context.workspace.tools.get(request.model)
    selection = select(context.workspace, request.data, request.split)
    if request.out.is_file() and sha256_of(request.out) == selection.dataset.label_table_sha256:
        raise InputError(f"{request.out} is the data set's label table. Give another file name.")
    gathered = gather_scores(context, model, selection, [CLEAN], 0, request.device)
    if request.per_study:
        gathered = whole_studies(selection, gathered)
    cases, scores = selection.cases, gathered.scores
    read = gathered.selection.cases
    if request.per_study:
        scores = study_scores(model.card, scores, group_studies(read))
        cases, read = ([each[at[0]] for at in group_studies(each)] for each in (cases, read))
    by_file = dict(zip((case.file for case in read), scores.under(CLEAN).tolist(), strict=True))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["file", *(inert(label) for label in model.card.labels)])
    blank = [""] * len(model.card.labels)
    writer.writerows([inert(case.file, "./"), *by_file.get(case.file, blank)] for case in cases)
    write_whole(request.out, text.getvalue().encode())
    volumes = any(case.image.slices > 1 for case in gathered.selection.cases)
    return ScoresWritten(
        out=request.out,
        scored=len(by_file),
        unreadable=gathered.unreadable,
        excluded=selection.excluded,
        pooling=pooling_text(model.card, volumes=volumes, studies=request.per_study),
        devices=gathered.devices,
    )
