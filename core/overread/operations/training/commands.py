from typing import Any

from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = ()
