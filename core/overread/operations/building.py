"""A typed request from arguments by name."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from overread.domain.errors import InputError
from overread.operations.operation import Asked, Operation
from overread_models.card_file import describe_faults

_SURROGATE = re.compile("[\ud800-\udfff]")


def build_request(operation: Operation[Asked, Any], arguments: dict[str, Any]) -> Asked:
    try:
        request = operation.request_type.model_validate(arguments)
    except ValidationError as error:
        raise InputError(f"Cannot run {operation.name}: {describe_faults(error)}.") from error
    for name, value in request:
        # Such text could not be stored, which would otherwise come to light after the job.
        if isinstance(value, str | Path) and _SURROGATE.search(str(value)):
            raise InputError(
                f"Cannot run {operation.name}: {name} is not valid Unicode. Rename or retype it."
            )
    return request
