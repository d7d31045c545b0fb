from typing import Any

from overread.operations.operation import Operation
from overread.operations.tools import events, listing, profiles, removing, showing

COMMANDS: tuple[Operation[Any, Any], ...] = (
    profiles.add_tool,
    profiles.set_tool,
    showing.show_tool,
    listing.list_tools,
    removing.remove_tool,
    events.add_event,
    events.remove_event,
)
