"""All that a monitoring report says."""

from dataclasses import dataclass

from overread.domain.monitoring import Monitoring
from overread.domain.register import Change, Entry


@dataclass(frozen=True)
class MonitoringReport:
    run: str
    created_at: str
    monitoring: Monitoring
    entry: Entry
    history: tuple[Change, ...]

    @property
    def title(self) -> str:
        return f"Monitoring of {self.entry.name}"
