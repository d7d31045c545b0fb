from typing import Any

from overread.operations.learning import resuming
from overread.operations.operation import Operation
from overread.operations.training import training

COMMANDS: tuple[Operation[Any, Any], ...] = (
    training.train,
    resuming.list_unfinished,
    resuming.discard_unfinished,
)
