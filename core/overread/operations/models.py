import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from overread.domain.card_check import CardCheck
from overread.domain.card_suggestion import FAILED_CHECK, unconfirmed_notes
from overread.domain.errors import ApprovalRequired, InputError
from overread.domain.exports import MARK_KEY
from overread.domain.record import Record
from overread.domain.tools import ModelVersion
from overread.domain.wording import join
from overread.jobs.model_orders import GatherModel, ProveModel
from overread.operations.card_check.steps import CheckOptions, check_card
from overread.operations.fields import Argument, NewName, UserPath
from overread.operations.model_subjects import (
    FILE_KINDS,
    given_card,
    model_hash,
    require_model_file,
)
from overread.operations.operation import Context, Request, operation
from overread.store.files import temporary_folder
from overread_models.card import DEFAULT_THRESHOLD, ModelCard


class AddModel(CheckOptions):
    file: Annotated[UserPath, Argument("FILE", positional=True)] = Field(description=FILE_KINDS)
    name: NewName
    card: Annotated[UserPath | ModelCard | None, Argument("CARD.toml")] = Field(
        None, description="the model card (default: the .toml file of the same name beside it)"
    )
    new_version: bool = Field(
        False, description="make it the newest version of that model; NAME@1 stays the first"
    )

    def needs_approval(self) -> str | None:
        return f"making this the newest version of '{self.name}'" if self.new_version else None


class ModelAdded(ModelVersion):
    format: str
    """What kind of file it was, and where in it the weights lay."""
    warnings: tuple[str, ...]
    check: CardCheck | None = None

    def lines(self) -> Iterator[str]:
        card = self.card
        version = f", version {self.version}" if self.version > 1 else ""
        yield f"Added '{self.name}'{version}: {card.architecture} ({self.library}), {card.task}."
        yield f"Read as: {self.format}."
        yield f"It reports {join(list(card.findings))}. SHA-256 {self.sha256}"
        for step in self.check.steps if self.check else ():
            yield from [f"Checked: {step.text}"] * (step.outcome == "passed")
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
    require_model_file(request.file)
    if re.search(r"@\d+$", request.name) and not workspace.tools.find(request.name):
        raise InputError(
            f"'{request.name}' would be taken for a version of another model. Choose a name that "
            "does not end in @ and a number."
        )
    card = given_card(request.file, request.card)
    context.job.report("Checking the model")
    with temporary_folder() as folder:
        file = context.workers.ask(GatherModel(request.file, folder), context.job)
        sha256 = model_hash(file)
        proven = context.workers.ask(ProveModel(file, card), context.job)
        model = workspace.tools.find(request.name)
        version = model.version + 1 if model else 1
        if model and (model.sha256, _unmarked(model.card)) != (sha256, _unmarked(proven.card)):
            if not request.new_version:
                raise InputError(
                    f"There is already a different model named '{request.name}'. Choose another "
                    "name, or add this as its next version (--new-version)."
                )
            model = None
        check = check_card(context, file, sha256, proven.card, request) if request.data else None
        if check and check.reference_scores.outcome == "warning" and not context.approved:
            raise ApprovalRequired(
                f"{check.reference_scores.text} The model was not added. Correct the card, with "
                "the help of `overread model check --out`, or give --yes to add it as it is."
            )
        workspace.blobs.put_file(file, sha256)
    if model is None:
        card = check.marked(proven.card) if check else proven.card
        model = workspace.tools.add(
            request.name, sha256, card, proven.library, proven.parameters, version
        )
    warnings = (*(_doubts(check) if check else ()), *proven.notes, *card_assumptions(proven.card))
    if mark := (proven.card.model_extra or {}).get(MARK_KEY):
        warnings = (f"Its card says: {mark}", *warnings)
    return ModelAdded(**dict(model), format=proven.format, warnings=warnings, check=check)


@operation("model remove", recorded=True)
def remove_model(context: Context, request: RemoveModel) -> Removed:
    """Remove a model, with all its versions. Its audits and reports are kept."""
    context.workspace.tools.remove(request.name)
    return Removed(removed=request.name)


def _unmarked(card: ModelCard) -> dict[str, object]:
    return card.model_dump(exclude={FAILED_CHECK})


def _doubts(check: CardCheck) -> tuple[str, ...]:
    """One half of a check may pass while the other has something to say."""
    unsure = (step.text for step in check.steps if step.outcome == "inconclusive")
    return tuple(dict.fromkeys((*check.doubts, *unsure)))


def card_assumptions(card: ModelCard) -> tuple[str, ...]:
    """What the card leaves unsaid that would change the figures if it were otherwise."""
    unstated = [name for name in card.findings if name not in card.thresholds]
    if not unstated or card.task == "multiclass":
        return unconfirmed_notes(card)
    return (
        *unconfirmed_notes(card),
        f"The card gives no threshold, so a score of {DEFAULT_THRESHOLD} is taken to flag "
        f"{join(unstated)}.",
    )
