from typing import Any

from overread.operations.operation import Operation
from overread.operations.repairing import policy_export

COMMANDS: tuple[Operation[Any, Any], ...] = (policy_export.export_policy,)
