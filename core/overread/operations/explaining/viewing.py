"""Operations that give the window an explanation's pictures. They change nothing."""

from dataclasses import dataclass

from pydantic import Field

from overread.domain.case_pictures import CasePictures, MeanPictures, morphed
from overread.domain.errors import InputError
from overread.domain.explanation import ExplainedCase, Explanation, Pin
from overread.jobs.explain_orders import ScorePixels
from overread.operations.explaining.requests import RunId
from overread.operations.explaining.stored import (
    case_pictures,
    mean_pictures,
    pins_of,
    stored_explanation,
)
from overread.operations.operation import Context, Request, operation


class OpenExplanation(Request):
    run: RunId


@dataclass(frozen=True, eq=False)
class OpenedExplanation:
    run: Explanation
    mean: MeanPictures | None
    pins: list[Pin]


class OpenCase(Request):
    case: ExplainedCase


class ScoreMorph(OpenCase):
    run: Explanation
    candidate: int
    share: float = Field(ge=0, le=1)


@operation("open explanation")
def open_explanation(context: Context, request: OpenExplanation) -> OpenedExplanation:
    """A run, with its mean edit and its model's pinned cases."""
    workspace = context.workspace
    run = stored_explanation(workspace, request.run)
    mean = mean_pictures(workspace, run.mean_edit) if run.mean_edit else None
    return OpenedExplanation(run, mean, pins_of(workspace, run.model))


@operation("open explained case")
def open_case(context: Context, request: OpenCase) -> CasePictures:
    """Its images, as they were scored."""
    return case_pictures(context.workspace, request.case)


@operation("score morph")
def score_morph(context: Context, request: ScoreMorph) -> tuple[float, bool]:
    """The score and the call for an image part of the way to a counterfactual."""
    workspace, run = context.workspace, request.run
    versions = workspace.tools.versions(run.model)
    model = next(
        (at for at in versions if (at.sha256, at.card) == (run.model_sha256, run.card)), None
    )
    if model is None:
        raise InputError("no score, as the model has been removed")
    pictures = case_pictures(workspace, request.case)
    image = morphed(pictures.original, pictures.candidates[request.candidate], request.share)
    order = ScorePixels(model, workspace.settings().device, run.label, (image,))
    return context.workers.ask(order, context.job)
