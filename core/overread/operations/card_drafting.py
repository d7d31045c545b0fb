"""What the window's guide starts from. It changes nothing."""

from dataclasses import dataclass

from overread.domain.errors import InputError
from overread.domain.tools import ModelFacts
from overread.jobs.model_orders import InspectModel, ProveModel
from overread.operations.fields import UserPath
from overread.operations.model_subjects import require_model_file
from overread.operations.operation import Context, Request, operation
from overread_models.card import ModelCard
from overread_models.card_file import read_card


class OpenModel(Request):
    file: UserPath
    card: UserPath | None


@dataclass(frozen=True)
class OpenedModel:
    facts: ModelFacts
    card: ModelCard | None
    """Completed with what the file states, unless it has a fault."""
    notes: tuple[str, ...]
    fault: str = ""
    """Of the card, which the guide lets its user put right."""


@operation("open model")
def open_model(context: Context, request: OpenModel) -> OpenedModel:
    """What a model file tells, with its card if it has one."""
    require_model_file(request.file)
    card = read_card(request.card) if request.card else None
    context.job.report("Reading the model")
    proven, fault = None, ""
    try:
        proven = context.workers.ask(ProveModel(request.file, card), context.job) if card else None
    except InputError as error:
        fault = str(error)
    try:
        facts = context.workers.ask(InspectModel(request.file), context.job)
    except InputError as error:
        # Some files can be read only with their card.
        if proven is None:
            raise InputError(fault or str(error)) from error
        facts = ModelFacts(format=proven.format)
    if proven:
        return OpenedModel(facts, proven.card, proven.notes)
    return OpenedModel(facts, card, facts.notes, fault)
