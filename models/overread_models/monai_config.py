"""A MONAI bundle's configuration as plain data. References are followed, and nothing evaluated."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from overread_models.errors import ModelError

_MOST_BYTES = 2**22
_MOST_VALUES = 100_000
_DEEPEST = 40


@dataclass(frozen=True)
class Expression:
    """A value that only running code could give."""

    text: str


class Bundle:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        parsed = {
            name.rpartition("/")[2].partition(".")[0]: _parse(name, content)
            for name, content in files.items()
        }
        self.metadata: dict[str, Any] = parsed.get("metadata", {})
        self._config: dict[str, Any] = parsed.get("inference", {})
        self._values = 0

    def get(self, key: str) -> Any:
        return self._resolve(self._config.get(key), 0)

    def _resolve(self, value: Any, depth: int) -> Any:
        self._values += 1
        if depth > _DEEPEST or self._values > _MOST_VALUES:
            raise ModelError("The bundle's inference configuration refers to itself. Correct it.")
        if isinstance(value, dict):
            return {key: self._resolve(each, depth + 1) for key, each in value.items()}
        if isinstance(value, list):
            return [self._resolve(each, depth + 1) for each in value]
        if not (isinstance(value, str) and value.startswith(("$", "@", "%"))):
            return value
        # The usual way of naming the network only moves it to a device.
        moved = re.fullmatch(r"\$(@\w+)\.to\(@\w+\)", value)
        reference = moved[1] if moved else value
        if reference.startswith("$"):
            return Expression(value)
        found: Any = self._config
        for step in re.split("#|::", reference[1:]):
            found = dict(enumerate(found)) if isinstance(found, list) else found
            key = int(step) if step.isdecimal() else step
            if not (isinstance(found, dict) and key in found):
                return Expression(value)
            found = found[key]
        return self._resolve(found, depth + 1)


def has_expression(value: Any) -> bool:
    if isinstance(value, dict):
        return "_target_" in value or has_expression(list(value.values()))
    return any(map(has_expression, value)) if isinstance(value, list) else type(value) is Expression


def _parse(name: str, content: bytes) -> dict[str, Any]:
    try:
        read = json.loads if name.endswith(".json") else yaml.safe_load
        parsed = read(content) if len(content) <= _MOST_BYTES else None
    except (ValueError, RecursionError, yaml.YAMLError):
        parsed = None
    if not isinstance(parsed, dict):
        raise ModelError(f"The bundle's {name} is damaged or not plain data. Download it again.")
    return parsed
