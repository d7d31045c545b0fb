from typing import Any

from overread.operations.drifting import comparing, estimating, feeding
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (
    feeding.feed_scores,
    comparing.drift,
    estimating.estimate,
)
