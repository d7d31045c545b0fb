from typing import Any

from overread.operations.comparing.comparing import compare_models
from overread.operations.comparing.showing import show_comparison
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (compare_models, show_comparison)
