"""Reading and writing a model card as TOML, with faults named in the author's terms."""

import difflib
import re
import unicodedata
from datetime import date, time
from pathlib import Path
from typing import Any, get_args

import tomlkit
from pydantic import BaseModel, ValidationError

from overread_models.card import ModelCard, name_key
from overread_models.errors import ModelError
from overread_models.typed_toml import parse_toml

MAX_CARD_BYTES = 1_000_000

_TOP = ""
_SECTIONS: dict[str, list[str]] = {_TOP: list(ModelCard.model_fields)} | {
    name: list(kind.model_fields)
    for name, field in ModelCard.model_fields.items()
    for kind in (field.annotation, *get_args(field.annotation))
    if isinstance(kind, type) and issubclass(kind, BaseModel)
}
_OTHER_NAMES = {
    "thresholds": r".*thresholds?|cutoffs?|operatingpoints?",
    "mean": r"(image|img|pixel|input|norm)means?|normali[sz](e|ation).*",
    "std": r"(image|img|pixel|input|norm)stds?|stdd?ev",
    "output": r"output(type|kind)|(final|output)activation",
}
"""What other tools call the keys whose defaults would change the figures."""
_NOTES = r"weights=.*[./ ]|study=(?!(max|mean)$)"
"""Authors note a file's name or a study's under words that are also settings."""


def card_text(card: ModelCard) -> str:
    """The card as TOML that reads back equal."""
    fields = card.model_dump(mode="json", exclude_none=True)
    _drop_empty_defaults(card, fields)
    return tomlkit.dumps(fields)


def find_card(path: Path) -> Path | None:
    """Notepad adds .txt to the name, and Windows hides that it did."""
    spellings = (path, path.parent / f"{path.name}.txt")
    return next((spelling for spelling in spellings if spelling.exists()), None)


def read_card(path: Path) -> ModelCard:
    try:
        path = find_card(path) or path
        with path.open("rb") as stream:
            raw = stream.read(MAX_CARD_BYTES + 1)
    except OSError as error:
        raise ModelError(f"The model card {path} cannot be read: {error.strerror}.") from error
    if len(raw) > MAX_CARD_BYTES:
        raise ModelError(f"{path.name} is too large to be a model card. Choose the .toml file.")
    source = f"The model card {path.name}"
    try:
        fields = parse_toml(raw, source)
        if not fields:
            raise ModelError(f"{source} is empty. Choose the file that describes the model.")
        return build_card(fields, source)
    except RecursionError as error:
        raise ModelError(f"{source} nests its brackets too deeply. Remove them.") from error


def build_card(fields: dict[str, Any], source: str = "The model card") -> ModelCard:
    fields = _plain(fields)
    _refuse_stray_keys(fields, source)
    _refuse_shadowed_choices(fields, source)
    try:
        card = ModelCard.model_validate(_thresholds_by_label(fields, source))
    except ValidationError as error:
        raise ModelError(f"{source} cannot be used: {describe_faults(error)}.") from error
    # ["a”, “b"] is valid TOML, for one label.
    if run_together := [label for label in card.labels if re.search('[“”„"]', label)]:
        raise ModelError(
            f"{source} has the label '{run_together[0]}'. Put straight quotes around each label."
        )
    return card


def describe_faults(error: ValidationError) -> str:
    faults = []
    for fault in error.errors()[:3]:
        where = ".".join(str(part) for part in fault["loc"] if isinstance(part, str))
        message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if fault["type"] == "missing":
            faults.append(f"'{where}' is missing")
        elif fault["type"] == "extra_forbidden":
            faults.append(f"'{where}' is not a known key")
        elif fault["type"] == "tuple_type":
            faults.append(f"'{where}' should be a list in square brackets")
        elif fault["type"] == "literal_error" and re.fullmatch(r"'\d+'", repr(fault["input"])):
            faults.append(f"'{where}': {message}, without quotes")
        else:
            faults.append(f"'{where}': {message}" if where else message)
    return "; ".join(faults)


def _drop_empty_defaults(model: BaseModel, fields: dict[str, Any]) -> None:
    for name, field in type(model).model_fields.items():
        value = getattr(model, name)
        if isinstance(value, BaseModel):
            _drop_empty_defaults(value, fields[name])
        elif value == field.default and value in ("", (), {}):
            del fields[name]


def _plain(value: Any) -> Any:
    """As the workspace gives a card back, so that the same file is always the same card."""
    if isinstance(value, dict):
        return {_plain(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner) for inner in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def _thresholds_by_label(fields: dict[str, Any], source: str) -> dict[str, Any]:
    thresholds = fields.get("thresholds")
    if not isinstance(thresholds, dict):
        return fields
    labels = _labels(fields)
    renamed = {labels.get(name_key(name), name): at for name, at in thresholds.items()}
    if len(renamed) < len(thresholds):
        raise ModelError(f"{source} gives one label two thresholds. Keep one.")
    return fields | {"thresholds": renamed}


def _labels(fields: dict[str, Any]) -> dict[str, str]:
    labels = fields.get("labels")
    listed = labels if isinstance(labels, list | tuple) else ()
    return {name_key(label): label for label in listed if isinstance(label, str)}


def _refuse_stray_keys(fields: dict[str, Any], source: str) -> None:
    """A setting that is not read leaves its default in force, and the figures wrong."""
    tables = {name: table for name, table in fields.items() if isinstance(table, dict)}
    tables[_TOP] = fields
    labels = _labels(fields)
    homes = {key: section for section in reversed(_SECTIONS) for key in _SECTIONS[section]}
    unset = {key for key, home in homes.items() if key not in tables.get(home, ())}
    for section in (_TOP, *(name for name in tables if name != _TOP)):
        known = _SECTIONS.get(section, [])
        # Only the author's own tables, such as [training], may reuse a name that is set already.
        settings = homes if section in _SECTIONS or section in homes else unset
        for key, value in tables[section].items():
            plain = name_key(key)
            if key in known or (section in ("thresholds", "calibration") and plain in labels):
                continue
            if (section == _TOP or not known) and re.match(_NOTES, f"{key}={value}"):
                continue
            has = f"{source} has '{key}' " + (f"under [{section}]" if section else "at the top")
            if key.lower() in settings and homes[key.lower()] != section:
                raise ModelError(f"{has}. Move it {_place(homes[key.lower()])}.")
            if known and plain in labels and isinstance(value, float):
                raise ModelError(f"{has}. Move it {_place('thresholds')}.")
            if close := difflib.get_close_matches(key.lower(), known, 1, 0.8):
                raise ModelError(f"{has}, which is not a known key. Did you mean '{close[0]}'?")
            for meant, names in _OTHER_NAMES.items():
                if meant in unset and re.fullmatch(names, plain):
                    raise ModelError(
                        f"{has}, which is not read. Give '{meant}' {_place(homes[meant])}."
                    )


def _refuse_shadowed_choices(fields: dict[str, Any], source: str) -> None:
    """[loading] has an output too, and "probabilities" there leaves the card's own as logits."""
    for section, keys in _SECTIONS.items():
        table = fields.get(section)
        for key, field in ModelCard.model_fields.items():
            if key in keys and key not in fields and isinstance(table, dict):
                choice = name_key(str(table.get(key)))
                if choice != field.default and choice in get_args(field.annotation):
                    raise ModelError(
                        f"{source} has '{key}' only under [{section}], where it means something "
                        f"else. Give it {_place(_TOP)}."
                    )


def _place(section: str) -> str:
    return f"under [{section}]" if section else "above the first [section]"
