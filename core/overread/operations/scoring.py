import csv
import io
from pathlib import Path
from typing import Annotated

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.plan import CLEAN
from overread.domain.record import Record
from overread.operations.fields import Argument, DataName, DeviceChoice, ModelName, Split, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.score_gathering import gather_scores
from overread.operations.selection import select
from overread.store.files import check_destination, sha256_of, write_whole


class Score(Request):
    model: ModelName
    data: DataName
    out: Annotated[UserPath, Argument("X.csv")]
    split: Split = None
    device: DeviceChoice = None


class ScoresWritten(Record):
    out: Path
    scored: int
    unreadable: tuple[Excluded, ...]
    devices: tuple[str, ...]


@operation("score", recorded=True)
def score(context: Context, request: Score) -> ScoresWritten:
    """Write a model's score for each image and label to a CSV file."""
    check_destination(request.out, ".csv")
    model = context.workspace.tools.get(request.model)
    selection = select(context.workspace, request.data, request.split)
    if request.out.is_file() and sha256_of(request.out) == selection.dataset.label_table_sha256:
        raise InputError(f"{request.out} is the data set's label table. Give another file name.")
    gathered = gather_scores(context, model, selection, [CLEAN], 0, request.device)
    files = (case.file for case in gathered.selection.cases)
    scores = dict(zip(files, gathered.scores.under(CLEAN).tolist(), strict=True))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["file", *model.card.labels])
    for case in selection.cases:
        # A spreadsheet would run a name that starts like a formula.
        file = f"./{case.file}" if case.file.startswith(("=", "+", "-", "@")) else case.file
        writer.writerow([file, *scores.get(case.file, [""] * len(model.card.labels))])
    write_whole(request.out, text.getvalue().encode())
    return ScoresWritten(
        out=request.out,
        scored=len(scores),
        unreadable=gathered.unreadable,
        devices=gathered.devices,
    )
