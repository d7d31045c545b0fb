from typing import Any

from overread.operations.learning import resuming
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (resuming.list_unfinished, resuming.discard_unfinished)
