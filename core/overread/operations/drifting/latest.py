"""The newest comparison that is kept for a tool."""

from dataclasses import dataclass

from overread.domain.drift import Drift
from overread.operations.drifting.study_images import StudyImage
from overread.operations.fields import ToolName
from overread.operations.operation import Context, Request, operation
from overread.store.workspace import Workspace


class OpenDrift(Request):
    tool: ToolName


@dataclass(frozen=True)
class OpenedDrift:
    drift: Drift
    images: dict[str, StudyImage]
    """By pseudonym, those of its examples that the workspace still holds."""


def latest_drift(workspace: Workspace, tool: str) -> Drift | None:
    with workspace.tool_files.reading(tool) as file:
        return file.record("drift", Drift)


@operation("open drift")
def open_drift(context: Context, request: OpenDrift) -> OpenedDrift | None:
    """A tool's newest comparison of inputs, with the images that it shows."""
    datasets = context.workspace.datasets
    if (drift := latest_drift(context.workspace, request.tool)) is None:
        return None
    wanted = {(at.file, at.pseudonym) for at in (*drift.unusual, *drift.typical)}
    images = {
        case.pseudonym: StudyImage(dataset.name, dataset.folder, case)
        for name in {drift.reference.data, drift.current.data}
        if (dataset := datasets.find(name))
        for case in datasets.cases(name)
        if (case.file, case.pseudonym) in wanted
    }
    return OpenedDrift(drift, images)
