from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.tools import ModelVersion
from overread.domain.wording import join
from overread.jobs.model_orders import ProveModel
from overread.operations.fields import Argument, NewName, UserPath
from overread.operations.operation import Context, Request, operation
from overread.store.files import sha256_of
from overread_models.card import DEFAULT_THRESHOLD, ModelCard
from overread_models.card_file import read_card


class AddModel(Request):
    file: Annotated[UserPath, Argument("FILE", positional=True)] = Field(
        description="a PyTorch state dict or a safetensors file"
    )
    name: NewName
    card: Annotated[UserPath | ModelCard | None, Argument("CARD.toml")] = Field(
        None, description="the model card (default: the .toml file of the same name beside it)"
    )


class ModelAdded(ModelVersion):
    warnings: tuple[str, ...]


class RemoveModel(Request):
    name: Annotated[str, Argument("NAME", positional=True)]

    def needs_approval(self) -> str:
        return f"removing the model '{self.name}'"


class Removed(Record):
    removed: str


@operation("model add", recorded=True)
def add_model(context: Context, request: AddModel) -> ModelAdded:
    """Add a checkpoint with its card, and prove that it runs."""
    workspace = context.workspace
    try:
        sha256 = sha256_of(request.file)
    except OSError as error:
        raise InputError(
            f"The checkpoint {request.file} cannot be read: {error.strerror}."
        ) from error
    card = _card(request)
    model = workspace.tools.find(request.name)
    if model and (model.sha256, model.card) != (sha256, card):
        raise InputError(
            f"There is already a different model named '{request.name}'. Choose another name."
        )
    context.job.report("Checking the model")
    proven = context.workers.ask(ProveModel(request.file, card), context.job)
    workspace.blobs.put_file(request.file, sha256)
    if model is None:
        model = workspace.tools.add(request.name, sha256, card, proven.library, proven.parameters)
    return ModelAdded(**dict(model), warnings=card_assumptions(card))


@operation("model remove", recorded=True)
def remove_model(context: Context, request: RemoveModel) -> Removed:
    """Remove a model from the workspace. Its audits and reports are kept."""
    context.workspace.tools.remove(request.name)
    return Removed(removed=request.name)


def card_assumptions(card: ModelCard) -> tuple[str, ...]:
    """What the card leaves unsaid that would change the figures if it were otherwise."""
    unstated = [name for name in card.findings if name not in card.thresholds]
    if not unstated or card.task == "multiclass":
        return ()
    return (
        f"The card gives no threshold, so a score of {DEFAULT_THRESHOLD} is taken to flag "
        f"{join(unstated)}.",
    )


def _card(request: AddModel) -> ModelCard:
    if isinstance(request.card, ModelCard):
        return request.card
    beside = request.file.with_suffix(".toml")
    if request.card is None and not beside.is_file():
        raise InputError(
            f"{request.file.name} needs a model card, which says how images are prepared for it. "
            f"Give one with --card, save one as {beside.name} beside it, or add the model in the "
            "window, which asks for the details."
        )
    return read_card(request.card or beside)
