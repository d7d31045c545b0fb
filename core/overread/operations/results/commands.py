from typing import Any

from overread.operations.operation import Operation
from overread.operations.results import history, importing

COMMANDS: tuple[Operation[Any, Any], ...] = (
    importing.import_results,
    importing.import_exams,
    history.show_history,
    history.undo_import,
)
