"""A card's fields as in the TOML, or by keys such as "input.size"."""

from typing import Any

_TABLES = ("input", "loading", "pooling")


def dotted(fields: dict[str, Any]) -> dict[str, Any]:
    flat = {key: value for key, value in fields.items() if key not in _TABLES}
    return flat | {f"{at}.{key}": v for at in _TABLES for key, v in fields.get(at, {}).items()}


def nested(flat: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in flat.items():
        table, _, name = key.partition(".")
        if name and table in _TABLES:
            fields.setdefault(table, {})[name] = value
        else:
            fields[key] = value
    return fields
