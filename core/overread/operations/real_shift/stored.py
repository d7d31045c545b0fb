"""Comparisons that were made earlier."""

from overread.domain.picture import Picture
from overread.domain.real_shift import DataComparison
from overread.domain.sources import Source
from overread.jobs.real_shift_orders import PictureDifference
from overread.operations.operation import Context, Request, operation
from overread.store.workspace import Workspace

COMPARE_DATA = "compare-data"


class ViewDifference(Request):
    run: str


def stored_comparison(workspace: Workspace, run: str) -> DataComparison:
    return workspace.runs.result(run, COMPARE_DATA, DataComparison)


def measured_before(workspace: Workspace, fingerprint: str) -> DataComparison | None:
    """Never one that lacked some of its images, since they may be back."""
    paths = ("run", "fingerprint", "data.unreadable", "target.unreadable")
    for run, *facts in workspace.runs.fields(COMPARE_DATA, *paths):
        if facts == [fingerprint, 0, 0]:
            return stored_comparison(workspace, run)
    return None


def example_sources(
    workspace: Workspace, comparison: DataComparison, *, to_print: bool
) -> dict[str, Source]:
    """By hash, those of its examples that the workspace still holds."""
    wanted = {*comparison.data_examples, *comparison.target_examples}
    return {
        case.image.sha256: case.source(dataset.folder)
        for name in (comparison.data.name, comparison.target.name)
        if (dataset := workspace.datasets.find(name))
        for case in workspace.datasets.cases(name)
        if case.image.sha256 in wanted and not (to_print and case.image.burned_in_text)
    }


@operation("latest data comparison")
def latest_comparison(context: Context, request: Request) -> DataComparison | None:
    """The newest comparison of two data sets."""
    runs = (run.id for run in context.workspace.runs.all() if run.operation == COMPARE_DATA)
    return stored_comparison(context.workspace, run) if (run := next(runs, None)) else None


@operation("view difference")
def view_difference(context: Context, request: ViewDifference) -> list[tuple[Picture, ...]]:
    """Typical images of two data sets, with one side's under the shifts that were found."""
    comparison = stored_comparison(context.workspace, request.run)
    sources = example_sources(context.workspace, comparison, to_print=False)
    return list(context.workers.stream(PictureDifference(comparison, sources), context.job))
