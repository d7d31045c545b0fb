from typing import Any

from overread.operations.accepting.accepting import accept, show_acceptance
from overread.operations.accepting.criteria import set_criteria, show_criteria
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (set_criteria, show_criteria, accept, show_acceptance)
