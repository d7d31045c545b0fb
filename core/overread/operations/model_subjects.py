"""The model file and the card that a request names."""

from pathlib import Path

from overread.domain.errors import InputError
from overread.store.files import check_destination, sha256_of
from overread_models.card import ModelCard
from overread_models.card_file import find_card, read_card

FILE_KINDS = "a PyTorch, safetensors, TorchScript, .pt2 or ONNX file, or a MONAI bundle"


def require_model_file(file: Path) -> None:
    if not file.exists():
        raise InputError(f"The checkpoint {file} cannot be read: there is no such file.")


def card_beside(file: Path) -> Path | None:
    return find_card(file.parent / f"{file.name if file.is_dir() else file.stem}.toml")


def given_card(file: Path, card: Path | ModelCard | None) -> ModelCard | None:
    if isinstance(card, ModelCard):
        return card
    path = card or card_beside(file)
    return read_card(path) if path else None


def model_hash(file: Path) -> str:
    try:
        return sha256_of(file)
    except OSError as error:
        raise InputError(f"The checkpoint {file} cannot be read: {error.strerror}.") from error


def check_new_card_path(path: Path) -> None:
    check_destination(path, ".toml")
    if path.exists():
        raise InputError(f"{path} exists, and a card is never overwritten. Give another name.")
