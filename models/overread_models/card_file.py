"""Reading a model card from TOML, with faults named in the author's terms."""

import codecs
import difflib
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from overread_models.card import InputSpec, ModelCard
from overread_models.errors import ModelError

MAX_CARD_BYTES = 1_000_000


def read_card(path: Path) -> ModelCard:
    try:
        with path.open("rb") as stream:
            raw = stream.read(MAX_CARD_BYTES + 1)
    except OSError as error:
        raise ModelError(f"The model card {path} cannot be read: {error.strerror}.") from error
    if len(raw) > MAX_CARD_BYTES:
        raise ModelError(f"{path.name} is too large to be a model card. Choose the .toml file.")
    try:
        fields = tomllib.loads(_decode(raw))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ModelError(
            f"The model card {path.name} is not valid TOML: {error}. "
            "Text needs straight quotes, and numbers a decimal point."
        ) from error
    return build_card(fields, f"The model card {path.name}")


def build_card(fields: dict[str, Any], source: str = "The model card") -> ModelCard:
    for key in sorted(fields.keys() - ModelCard.model_fields.keys()):
        if key.lower() in InputSpec.model_fields:
            raise ModelError(f"{source} has '{key}' at the top. Move it under [input].")
        if close := difflib.get_close_matches(key.lower(), ModelCard.model_fields, 1, 0.8):
            raise ModelError(f"{source} has the key '{key}'. Did you mean '{close[0]}'?")
    try:
        return ModelCard.model_validate(fields)
    except ValidationError as error:
        raise ModelError(f"{source} cannot be used: {describe_faults(error)}.") from error


def describe_faults(error: ValidationError) -> str:
    faults = []
    for fault in error.errors()[:3]:
        where = ".".join(str(part) for part in fault["loc"] if isinstance(part, str))
        message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if fault["type"] == "missing":
            faults.append(f"'{where}' is missing")
        elif fault["type"] == "extra_forbidden":
            faults.append(f"'{where}' is not a known key")
        else:
            faults.append(f"'{where}': {message}" if where else message)
    return "; ".join(faults)


def _decode(raw: bytes) -> str:
    """Notepad writes byte-order marks, UTF-16 and the Windows code page."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = raw.decode("utf-16")
    else:
        try:
            text = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = raw.decode("cp1252")
    return text.replace("\r\n", "\n").replace("\r", "\n")
