from typing import Any

from overread.operations.monitoring import alerts, triggers, watching
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (
    watching.monitor,
    alerts.acknowledge_alert,
    alerts.close_alert,
    triggers.show_triggers,
    triggers.set_triggers,
)
