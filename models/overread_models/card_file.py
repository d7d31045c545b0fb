"""Reading and writing a model card as TOML, with faults named in the author's terms."""

import codecs
import difflib
import re
import tomllib
import unicodedata
from datetime import date, time
from pathlib import Path
from typing import Any, get_args

import tomlkit
from pydantic import BaseModel, ValidationError

from overread_models.card import ModelCard, name_key
from overread_models.errors import ModelError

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

_STRING_OR_COMMENT = (
    r'"""(?:[^\\]|\\[\s\S])*?"{3,5}|' r"'''[\s\S]*?'{3,5}|" r'"(?:[^"\\\n]|\\.)*"|' r"'[^'\n]*'|#.*"
)
_TYPOGRAPHY = re.compile(
    rf"(?P<kept>{_STRING_OR_COMMENT})"
    r'|[“”„«](?P<double>[^“”"»\n]{0,9999})[“”"»]'
    r"|[\u2018’](?P<single>[^\u2018’'\n]{0,9999})[\u2018’']"
    r"|(?P<minus>[−–])(?=\d)"
    r"|(?P<space>[\u00a0\u2000-\u200f\u202f\u2060\u3000\ufeff])"
)
_SYNTAX_REMEDIES = (
    (r"=\s*$", "Give the key a value, or remove the line."),
    (r"=[^\"'#]*(?<![\d.])\d+,\d", "Write numbers with a decimal point."),
    (r"=\s*(True|TRUE|False|FALSE)\b", "Write true and false in small letters."),
    (r"=\s*\(", "Write a list in square brackets."),
    (r"\\", "Put text that holds a backslash in single quotes."),
    (r"^[\w-]+ +[\w -]*\w\s*=", "Put a name that holds a space in quotes."),
    (r"^[\w\"]+\s*:", "Write key = value; this looks like YAML or JSON."),
    (r"", "Text needs straight quotes, and numbers a decimal point."),
)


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
    text = _without_typography(_decode(raw, source))
    _refuse_decimal_commas(text, source)
    try:
        fields = tomllib.loads(text)
        if not fields:
            raise ModelError(f"{source} is empty. Choose the file that describes the model.")
        return build_card(fields, source)
    except tomllib.TOMLDecodeError as error:
        raise ModelError(f"{source} {_syntax_fault(error, text)}") from error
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


def _decode(raw: bytes, source: str) -> str:
    """Notepad writes byte-order marks, UTF-16 and the Windows code page."""
    remedy = "Save it as plain text in UTF-8."
    try:
        if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
            text = raw.decode("utf-32")
        elif raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            text = raw.decode("utf-16")
        elif b"\0" in raw[:2]:
            text = raw.decode("utf-16-be" if raw[0] == 0 else "utf-16-le")
        else:
            text = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        text = raw.decode("cp1252", errors="replace")
        # Other code pages read as runs of accents, or as symbols inside words.
        if re.search(r"\ufffd|[À-ÿ]{4}|[¡-¿][À-ÿ]|[a-z][£¥¯³¹¿][a-z]", re.sub("#.*", "", text)):
            raise ModelError(f"{source} is in an unknown encoding. {remedy}") from error
    text = re.sub(r"\r+\n?", "\n", text.rstrip("\0\x1a"))
    if "\0" in text or text.startswith("{\\rtf"):
        raise ModelError(f"{source} is a word processor's or another program's file. {remedy}")
    return text


def _without_typography(text: str) -> str:
    """Undoes what word processors and web pages do. All of it is invalid TOML where it stands."""

    def plain(match: re.Match[str]) -> str:
        if match.lastgroup in ("double", "single"):
            return f'"{match[match.lastgroup]}"'
        return {"minus": "-", "space": " "}.get(match.lastgroup or "", match[0])

    if fenced := re.fullmatch(r"```\w*(\n.*)```", text.strip(), re.DOTALL):
        text = fenced[1]
    return _TYPOGRAPHY.sub(plain, text)


def _refuse_decimal_commas(text: str, source: str) -> None:
    """TOML reads [0,5, 1] as three numbers. Only the uneven spacing shows that two were meant."""
    code = re.sub(_STRING_OR_COMMENT, lambda match: "\n" * match[0].count("\n"), text)
    for array in re.finditer(r"\[[-+\d\s.,;]*\]", code):
        inside = array[0][1:-1].strip().rstrip(",")
        split = re.search(r"(?<![\d.])\d+,\d+(?![\d.])", inside)
        if split and re.search(r",\s|;|\.", inside):
            line = code.count("\n", 0, array.start()) + 1
            raise ModelError(
                f"{source} has '{split[0]}' on line {line}, which could be one number or two. "
                "Write numbers with a decimal point, and a space after each comma."
            )


def _syntax_fault(error: tomllib.TOMLDecodeError, text: str) -> str:
    cause, _, place = str(error).rpartition(" (at ")
    lines = text.split("\n")
    numbered = re.match(r"line (\d+)", place)
    number = int(numbered[1]) if numbered else text.rstrip().count("\n") + 1
    line = lines[number - 1].strip()[:80]
    if cause.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        return f"gives a key twice, the second time on line {number} ({line}). Keep one."
    remedy = next(remedy for sign, remedy in _SYNTAX_REMEDIES if re.search(sign, line))
    return f"is not valid TOML on line {number} ({line}): {cause}. {remedy}"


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
