import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.tools import ModelVersion
from overread.domain.wording import join
from overread.jobs.model_orders import GatherModel, ProveModel
from overread.operations.fields import Argument, NewName, UserPath
from overread.operations.operation import Context, Request, operation
from overread.store.files import sha256_of
from overread_models.card import DEFAULT_THRESHOLD, ModelCard
from overread_models.card_file import find_card, read_card


class AddModel(Request):
    file: Annotated[UserPath, Argument("FILE", positional=True)] = Field(
        description="a PyTorch, safetensors, TorchScript, .pt2 or ONNX file, or a MONAI bundle"
    )
    name: NewName
    card: Annotated[UserPath | ModelCard | None, Argument("CARD.toml")] = Field(
        None, description="the model card (default: the .toml file of the same name beside it)"
    )


class ModelAdded(ModelVersion):
    format: str
    """What kind of file it was, and where in it the weights lay."""
    warnings: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        card = self.card
        yield f"Added '{self.name}': {card.architecture} ({self.library}), {card.task}."
        yield f"Read as: {self.format}."
        yield f"It reports {join(list(card.findings))}. SHA-256 {self.sha256}"
        yield from (f"Note: {note}" for note in self.warnings)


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
    if not request.file.exists():
        raise InputError(f"The checkpoint {request.file} cannot be read: there is no such file.")
    card = _card(request)
    context.job.report("Checking the model")
    with tempfile.TemporaryDirectory(prefix="overread-") as folder:
        file = context.workers.ask(GatherModel(request.file, Path(folder)), context.job)
        sha256 = _hash(file)
        proven = context.workers.ask(ProveModel(file, card), context.job)
        model = workspace.tools.find(request.name)
        if model and (model.sha256, model.card) != (sha256, proven.card):
            raise InputError(
                f"There is already a different model named '{request.name}'. Choose another name."
            )
        workspace.blobs.put_file(file, sha256)
    if model is None:
        model = workspace.tools.add(
            request.name, sha256, proven.card, proven.library, proven.parameters
        )
    warnings = (*proven.notes, *card_assumptions(proven.card))
    return ModelAdded(**dict(model), format=proven.format, warnings=warnings)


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


def _card(request: AddModel) -> ModelCard | None:
    if isinstance(request.card, ModelCard):
        return request.card
    if request.card:
        return read_card(request.card)
    file = request.file
    beside = find_card(file.parent / f"{file.name if file.is_dir() else file.stem}.toml")
    return read_card(beside) if beside else None


def _hash(file: Path) -> str:
    try:
        return sha256_of(file)
    except OSError as error:
        raise InputError(f"The checkpoint {file} cannot be read: {error.strerror}.") from error
