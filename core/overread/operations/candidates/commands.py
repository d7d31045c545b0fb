from typing import Any

from overread.operations.candidates import approving, exporting, rolling_back, showing
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (
    showing.list_candidates,
    showing.show_candidate,
    approving.approve_candidate,
    rolling_back.roll_back,
    exporting.export_model,
)
