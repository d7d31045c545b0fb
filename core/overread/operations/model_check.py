from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from overread.domain.card_check import CardCheck
from overread.domain.errors import InputError
from overread.domain.tools import ModelVersion
from overread.jobs.card_orders import DrawInputs
from overread.jobs.model_orders import GatherModel, ProveModel
from overread.operations.card_check.steps import CheckOptions, check_card
from overread.operations.fields import Argument, UserPath
from overread.operations.model_subjects import (
    FILE_KINDS,
    check_new_card_path,
    given_card,
    model_hash,
    require_model_file,
)
from overread.operations.models import card_assumptions
from overread.operations.operation import Context, operation
from overread.operations.selection import select
from overread.store.files import check_destination, temporary_folder, write_whole
from overread_models.card import ModelCard
from overread_models.card_file import card_text

_PREVIEWED = 4


class CheckModel(CheckOptions):
    file: Annotated[UserPath | None, Argument("FILE", positional=True)] = Field(
        None, description=f"{FILE_KINDS}, not yet added"
    )
    model: Annotated[str | None, Argument("M")] = Field(
        None, description="a model in the workspace, in place of FILE"
    )
    card: Annotated[UserPath | ModelCard | None, Argument("CARD.toml")] = Field(
        None, description="the card to check (default: the model's own, or the one beside FILE)"
    )
    preview: Annotated[UserPath | None, Argument("X.png")] = Field(
        None, description="write a few images as the model will see them"
    )
    out: Annotated[UserPath | None, Argument("CARD.toml")] = Field(
        None, description="if another card does better, write it to this new file"
    )

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if (self.file is None) == (self.model is None):
            raise ValueError("give either a model's file, or --model and its name")
        if self.preview and self.data is None:
            raise ValueError("--preview needs --data, for the images to show")
        return self


@operation("model check", recorded=True)
def check_model(context: Context, request: CheckModel) -> CardCheck:
    """Check a card against its author's scores and against labels. Nothing is changed."""
    if request.preview:
        check_destination(request.preview, ".png")
    if request.out:
        check_new_card_path(request.out)
    context.job.report("Checking the model")
    with _subject(context, request) as (weights, sha256, given):
        proven = context.workers.ask(ProveModel(weights, given), context.job)
        previewed = _write_preview(context, request, proven.card)
        check = check_card(context, weights, sha256, proven.card, request)
    notes = [*proven.notes, *card_assumptions(proven.card)]
    out = request.out if check.suggested_card else None
    if out and check.suggested_card:
        write_whole(out, card_text(check.suggested_card).encode())
    elif request.out:
        notes.append(f"There is no other card to offer, so {request.out.name} was not written.")
    written = {"out": out, "preview": request.preview, "previewed": previewed}
    return check.model_copy(update=written | {"notes": tuple(notes)})


@contextmanager
def _subject(context: Context, request: CheckModel) -> Iterator[tuple[Path, str, ModelCard | None]]:
    if request.file is None:
        model = _whole_model(context, request.model or "")
        yield model.weights, model.sha256, given_card(model.weights, request.card or model.card)
        return
    if not request.file.exists() and context.workspace.tools.find(name := request.file.name):
        raise InputError(f"'{name}' is a model in the workspace. Give it as --model {name}.")
    require_model_file(request.file)
    card = given_card(request.file, request.card)
    with temporary_folder() as folder:
        file = context.workers.ask(GatherModel(request.file, folder), context.job)
        yield file, model_hash(file), card


def _whole_model(context: Context, name: str) -> ModelVersion:
    model = context.workspace.tools.get(name)
    if not context.workspace.blobs.is_whole(model.sha256):
        raise InputError(
            f"The workspace's copy of '{name}' is missing or damaged. Add the model again."
        )
    return model


def _write_preview(context: Context, request: CheckModel, card: ModelCard) -> tuple[str, ...]:
    if request.preview is None or request.data is None:
        return ()
    selection = select(context.workspace, request.data, request.split)
    folder, cases = selection.dataset.folder, selection.cases
    folders = {each.folder.resolve() for each in context.workspace.datasets.all()}
    if request.preview.exists() and folders & set(request.preview.resolve().parents):
        raise InputError(f"{request.preview} lies among the studies. Give another file name.")
    if card.input.intensity == "hu":
        cases = [case for case in cases if case.image.hounsfield] or cases
    if card.input.depth:
        cases = [case for case in cases if case.image.slices > 1] or cases
    drawn = np.random.default_rng(request.seed).permutation(len(cases))[:_PREVIEWED]
    shown = [cases[at] for at in sorted(drawn)]
    order = DrawInputs(card, tuple(case.source(folder) for case in shown))
    write_whole(request.preview, context.workers.ask(order, context.job))
    return tuple(case.file for case in shown)
