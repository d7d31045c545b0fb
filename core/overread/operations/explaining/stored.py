"""Explanations as the workspace keeps them."""

from overread.domain.case_pictures import CasePictures, MeanPictures
from overread.domain.explanation import ExplainedCase, Explanation, ExplanationListed, MeanEdit, Pin
from overread.store.workspace import Workspace

EXPLAIN = "explain"
PINNED = "pinned case"


def stored_explanation(workspace: Workspace, run: str) -> Explanation:
    return workspace.runs.result(run, EXPLAIN, Explanation)


def explanations_listed(workspace: Workspace) -> list[ExplanationListed]:
    names = list(ExplanationListed.model_fields)
    rows = workspace.runs.fields(EXPLAIN, *names)
    return [ExplanationListed(**dict(zip(names, row, strict=True))) for row in rows]


def case_pictures(workspace: Workspace, case: ExplainedCase) -> CasePictures:
    return CasePictures.unpacked(workspace.blobs.read(case.pictures_sha256))


def mean_pictures(workspace: Workspace, mean: MeanEdit) -> MeanPictures:
    return MeanPictures.unpacked(workspace.blobs.read(mean.pictures_sha256))


def pins_of(workspace: Workspace, model: str) -> list[Pin]:
    if workspace.tool_files.find(model) is None:
        return []
    with workspace.tool_files.reading(model) as file:
        return file.records(PINNED, Pin)
