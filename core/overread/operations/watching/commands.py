from typing import Any

from overread.operations.operation import Operation
from overread.operations.watching import folders, syncing

COMMANDS: tuple[Operation[Any, Any], ...] = (folders.watch_folder, syncing.sync_folders)
