"""The results of finished trainings, for the window."""

from overread.domain.trained import TrainedModel
from overread.operations.operation import Context, Request, operation


@operation("earlier trainings")
def earlier_trainings(context: Context, request: Request) -> list[TrainedModel]:
    """Every finished training, newest first."""
    runs = context.workspace.runs
    return [
        runs.result(run, "train", TrainedModel) for run, _ in runs.fields("train", "run", "name")
    ]
