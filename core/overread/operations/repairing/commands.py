from typing import Any

from overread.operations.operation import Operation
from overread.operations.repairing import policy_export, repairing

COMMANDS: tuple[Operation[Any, Any], ...] = (repairing.repair, policy_export.export_policy)
