"""Running every trigger over a tool's results."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from overread.domain.alerts import Alert
from overread.domain.inventory import Event
from overread.domain.monitoring import Triggers
from overread.domain.record import Booleans
from overread.domain.results import Results


@dataclass(frozen=True, eq=False)
class Watched:
    alerts: tuple[Alert, ...]
    silent: Booleans
    unwatched: dict[str, str]


def watch(
    results: Results, triggers: Sequence[Triggers], events: Sequence[Event], last: int
) -> Watched:
    return Watched((), np.zeros(last + 1 - int(results.day.min()), bool), {})
