"""The segmenters that Overread ships, and those that a user has added to this computer."""

import re
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.segmenters import Segmenter, SegmenterCard
from overread.jobs.explain_orders import TrySegmenter
from overread.operations.fields import Argument, UserPath
from overread.operations.models import Removed
from overread.operations.operation import Context, Request, operation
from overread.store.files import draft_of, put_in_place, sha256_of
from overread.store.workspace import user_folder
from overread_models.card import Modality
from overread_models.card_file import describe_faults
from overread_resources import resource_path

_NONE = "none"
_MOST_CARD_BYTES = 100_000


class AddSegmenter(Request):
    file: Annotated[UserPath, Argument("FILE", positional=True)] = Field(
        description="one ONNX, TorchScript or .pt2 file"
    )
    name: str = Field(description="the name to keep it under")
    card: Annotated[UserPath | None, Argument("CARD.toml")] = Field(
        None, description="its card (default: the .toml file beside it)"
    )


class RemoveSegmenter(Request):
    name: Annotated[str, Argument("NAME", positional=True)]

    def needs_approval(self) -> str:
        return f"removing the segmenter '{self.name}'"


class Segmenters(Record):
    segmenters: tuple[Segmenter, ...]
    faults: tuple[str, ...] = ()

    def lines(self) -> Iterator[str]:
        yield from (f"{each.credit} ({each.card.modality})" for each in self.segmenters)
        yield from self.faults


@operation("segmenter add", in_history=True)
def add_segmenter(context: Context, request: AddSegmenter) -> Segmenters:
    """Add a network that outlines anatomy, for every workspace of this user."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", request.name):
        raise InputError("Give a name of at most 40 small letters, digits and hyphens.")
    if request.name in (_NONE, *_cards()):
        raise InputError(f"The name '{request.name}' is taken. Choose another.")
    if not request.file.is_file():
        raise InputError(f"There is no file {request.file}. Give the segmenter's model file.")
    card_file = request.card or request.file.with_suffix(".toml")
    card = _read_card(card_file)
    with draft_of(_folder() / request.name) as draft:
        draft.mkdir()
        shutil.copyfile(request.file, draft / "network")
        shutil.copyfile(card_file, draft / "card.toml")
        context.job.report("Trying the segmenter")
        context.workers.ask(TrySegmenter(draft / "network", card), context.job)
        put_in_place(draft, _folder() / request.name)
    return Segmenters(segmenters=(_segmenter(request.name),))


@operation("segmenter list")
def list_segmenters(context: Context, request: Request) -> Segmenters:
    """List the networks that outline anatomy."""
    usable, faults = [], []
    for name in _cards():
        try:
            usable.append(_segmenter(name))
        except InputError as error:
            faults.append(str(error))
    return Segmenters(segmenters=tuple(usable), faults=tuple(faults))


@operation("segmenter remove", in_history=True)
def remove_segmenter(context: Context, request: RemoveSegmenter) -> Removed:
    """Remove a segmenter that was added."""
    if not _card_of(request.name).is_relative_to(_folder()):
        raise InputError(f"'{request.name}' comes with Overread, and cannot be removed.")
    shutil.rmtree(_folder() / request.name)
    return Removed(removed=request.name)


def segmenter_for(name: str | None, modality: Modality | None) -> Segmenter | None:
    """Without a name: the newest for the modality, and a user's before a shipped one."""
    if name is not None:
        return None if name == _NONE else _segmenter(name)
    suitable = (at for at, card in _cards().items() if _read_card(card).modality == modality)
    return next(map(_segmenter, suitable), None)


def _segmenter(name: str) -> Segmenter:
    card = _card_of(name)
    shipped = not card.is_relative_to(_folder())
    file = card.with_suffix(".onnx") if shipped else card.with_name("network")
    if not file.is_file():
        raise InputError(f"The segmenter '{name}' has lost its file. Remove it, and add it again.")
    sha256 = sha256_of(file)
    return Segmenter(name=name, file=file, sha256=sha256, card=_read_card(card), shipped=shipped)


def _card_of(name: str) -> Path:
    if name not in (cards := _cards()):
        raise InputError(f"There is no segmenter '{name}'. Choose from: {', '.join(cards)}.")
    return cards[name]


def _cards() -> dict[str, Path]:
    added = sorted(_folder().glob("[!.]*/card.toml"), key=lambda card: -card.stat().st_mtime)
    shipped = sorted(resource_path("segmenters").glob("*.toml"))
    return {card.parent.name: card for card in added} | {card.stem: card for card in shipped}


def _read_card(path: Path) -> SegmenterCard:
    try:
        with path.open("rb") as stream:
            text = stream.read(_MOST_CARD_BYTES).decode("utf-8-sig")
            if stream.read(1):
                raise InputError(f"{path.name} is too large to be a card. Choose the .toml file.")
        return SegmenterCard.model_validate(tomllib.loads(text))
    except OSError as error:
        raise InputError(f"The card {path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        raise InputError(f"The card {path} cannot be used: {describe_faults(error)}.") from error
    except ValueError as error:
        raise InputError(f"The card {path} is not TOML in UTF-8: {error}.") from error


def _folder() -> Path:
    return user_folder() / "segmenters"
