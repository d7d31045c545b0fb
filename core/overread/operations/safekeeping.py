"""Backup, restore and the support bundle."""

from typing import Any

from overread.operations import backups, support
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (backups.back_up, backups.restore, support.support)
