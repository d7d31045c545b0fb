from typing import Any

from overread.operations.operation import Operation
from overread.operations.real_shift.comparing import compare_data

COMMANDS: tuple[Operation[Any, Any], ...] = (compare_data,)
