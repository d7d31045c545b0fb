"""The weights that a request names to start from."""

import re
from dataclasses import dataclass
from pathlib import Path

from overread.domain.errors import InputError
from overread.domain.tools import ModelVersion
from overread.jobs.starting_orders import FetchWeights
from overread.operations.model_subjects import given_card, model_hash
from overread.operations.operation import Context
from overread.operations.training.requests import HUB, SCRATCH, Train
from overread.store.workspace import user_folder
from overread_models.card import ModelCard

_ON_THE_HUB = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_FILE_SUFFIX = re.compile(r"\.(pth?|pt2|ts|ckpt|bin|pkl|tar|zip|onnx|safetensors)$", re.IGNORECASE)


@dataclass(frozen=True)
class Origin:
    words: str
    architecture: str
    weights: Path | None = None
    card: ModelCard | None = None
    ancestor: ModelVersion | None = None
    """The workspace's model with these very weights."""


def local_origin(context: Context, request: Train) -> Origin | None:
    """None for weights on the hub. A mistyped file's name is never sent there."""
    text = request.weights
    if text == SCRATCH:
        return Origin("scratch", request.architecture)
    if text == HUB:
        return None
    if "\0" not in text and (file := Path(text).expanduser().absolute()).exists():
        return _from_file(context, request, file)
    if _FILE_SUFFIX.search(text) or not _ON_THE_HUB.fullmatch(text) or not re.search("[./]", text):
        raise InputError(
            f"There is no file '{text}'. Give --weights a checkpoint, a name on the hub such as "
            f"timm/resnet18.a1_in1k, {HUB} for the usual ones, or {SCRATCH}."
        )
    return None


def hub_origin(context: Context, request: Train, card: ModelCard) -> Origin:
    if card.input.depth:
        raise InputError(
            "Overread knows no weights on the hub for 3-D networks. Give --weights a file, or "
            "leave it out to train from scratch."
        )
    name = request.weights
    repository = None if name == HUB else name if "/" in name else f"timm/{name}"
    order = FetchWeights(request.architecture, repository, user_folder() / "pretrained")
    found = context.workers.ask(order, context.job)
    return Origin(f"the published weights {found.repository}", found.architecture, found.weights)


def _from_file(context: Context, request: Train, file: Path) -> Origin:
    card, tools = given_card(file, None), context.workspace.tools
    if file.is_dir():
        return Origin("a bundle's weights", request.architecture, file, card)
    sha256 = model_hash(file)
    versions = (each for model in tools.all() for each in tools.versions(model.name))
    ancestor = next((each for each in versions if each.sha256 == sha256), None)
    card = card or (ancestor.card if ancestor else None)
    words = f"a checkpoint with SHA-256 {sha256[:12]}"
    return Origin(words, request.architecture, file, card, ancestor)
