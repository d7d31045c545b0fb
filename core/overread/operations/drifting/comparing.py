"""`drift`: have the images that a tool is given changed?"""

from typing import Literal

import numpy as np
from pydantic import Field

from overread.domain.cases import Excluded
from overread.domain.drift import Drift, Embedding, Features
from overread.domain.errors import InputError
from overread.domain.record import Floats
from overread.domain.tools import ModelVersion
from overread.domain.wording import count
from overread.drift.episodes import note_episode
from overread.drift.headers import header_measures
from overread.jobs.drift_orders import Described
from overread.operations.drifting import score_measures
from overread.operations.drifting.describing import Descriptions, by_fixed_features, by_model
from overread.operations.drifting.sides import Side, SidesWanted, choose_sides
from overread.operations.fields import DeviceChoice, ToolName
from overread.operations.operation import Context, operation
from overread.operations.source_checks import remedy_for

_FEWEST_REFERENCE_PATIENTS = 10
_GENERIC = "Images were compared by fixed features of brightness, layout, texture and spectrum"


class CompareInputs(SidesWanted):
    tool: ToolName
    embedding: Literal["auto", "model", "generic"] = Field(
        "auto", description="the model's own features, or fixed ones (default: both, if it can)"
    )
    device: DeviceChoice = None


@operation("drift", recorded=True)
def drift(context: Context, request: CompareInputs) -> Drift:
    """Compare a tool's current images, headers and scores with those of a reference."""
    from overread.drift.comparison import compare

    workspace = context.workspace
    with workspace.tool_files.reading(request.tool):
        model = workspace.tools.find(request.tool)
    *asked, notes = choose_sides(workspace, request)
    _require_a_reference(asked[0], [])
    found, embedding, method = _described(context, request, model, asked)
    unreadable = [each for side in asked for each in found.unreadable(side)]
    reference, current = sides = [side.readable(set(found.described)) for side in asked]
    if not current.drawn:
        raise InputError(
            f"No current image can be read. {_first_fault(found.unreadable(asked[1]))}"
        )
    _require_a_reference(reference, found.unreadable(asked[0]))
    cases = [*reference.drawn, *current.drawn]
    described = [found.described[case.image.sha256] for case in cases]
    if model is None:
        scores = score_measures.stored_scores(context, request.tool, cases)
    elif embedding != "generic":
        scores = score_measures.scores_beside_features(model.card, described)
    else:
        scores = score_measures.scores_of_model(context, model, sides, request.device)
    headers = header_measures([at.image for at in cases], [at.acquisition for at in described])
    context.job.report("Comparing")
    compared = compare(
        cases,
        np.arange(len(cases)) >= len(reference.drawn),
        _features(described, embedding),
        [*headers, *scores],
        request.seed,
    )
    result = Drift(
        **vars(compared),
        run=context.run_id,
        created_at=context.started_at,
        tool=request.tool,
        reference=reference.sample(),
        current=current.sample(),
        embedding=embedding,
        method=f"{method} Scores are {'the model’s' if model else 'those the tool reported'}.",
        unreadable=tuple(unreadable),
        notes=(*dict.fromkeys(notes), *_notes(sides, unreadable)),
        seed=request.seed,
    )
    with workspace.tool_files.changing(request.tool) as file:
        result = result.model_copy(update={"alert": note_episode(file, result)})
        file.put("drift", result)
    return result


def _described(
    context: Context, request: CompareInputs, model: ModelVersion | None, sides: list[Side]
) -> tuple[Descriptions, Embedding, str]:
    if request.embedding == "generic":
        return by_fixed_features(context, sides), "generic", f"{_GENERIC}, as was asked."
    if model and (found := by_model(context, sides, model, request.device)):
        if request.embedding == "model":
            return found, "model", "Images were compared by the model’s own features."
        # A model can be blind to a foreign image that fixed features see at once.
        return found, "both", f"{_GENERIC}, and by the model’s own."
    why = (
        "the model is a compiled graph, which does not expose its features"
        if model
        else "the workspace holds no weights for this tool"
    )
    if request.embedding == "model":
        raise InputError(f"The model's features cannot be used: {why}. Use --embedding generic.")
    return by_fixed_features(context, sides), "generic", f"{_GENERIC}, as {why}."


def _features(described: list[Described], embedding: Embedding) -> dict[Features, list[Floats]]:
    def columns(rows: list[tuple[Floats, ...]]) -> list[Floats]:
        return [np.array(group) for group in zip(*rows, strict=True)]

    first = columns([at.features for at in described])
    if embedding == "both":
        return {"generic": columns([at.fixed_too for at in described]), "model": first}
    return {embedding: first}


def _require_a_reference(reference: Side, unreadable: list[Excluded]) -> None:
    if (patients := reference.sample().patients) < _FEWEST_REFERENCE_PATIENTS:
        raise InputError(
            f"The reference has readable images of {count(patients, 'patient')}, and needs at "
            f"least {_FEWEST_REFERENCE_PATIENTS}. "
            + (
                _first_fault(unreadable)
                if unreadable
                else "Choose a longer period, or more images."
            )
        )


def _first_fault(unreadable: list[Excluded]) -> str:
    first = unreadable[0]
    return f"The first fault is in {first.file}: {first.reason}. {remedy_for(first.reason)}"


def _notes(sides: list[Side], unreadable: list[Excluded]) -> list[str]:
    cases = [case for side in sides for case in side.drawn]
    notes = []
    if unreadable:
        notes.append(f"Left out as unreadable: {count(len(unreadable), 'image')}.")
    if nameless := sum(not case.patient_known for case in cases):
        notes.append(
            f"{count(nameless, 'image')} without a patient id count as separate patients. If "
            "they are not, a change can be shown where there is none."
        )
    if not any(case.image.is_dicom for case in cases):
        notes.append("The images are not DICOM, so how they were acquired could not be compared.")
    return notes
