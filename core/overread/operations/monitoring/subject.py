"""A tool's dated results with what its triggers make of them, kept while nothing changes."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from threading import Lock
from weakref import WeakKeyDictionary

from overread.domain.errors import InputError
from overread.domain.monitoring import Triggers
from overread.domain.results import UNDATED, Results
from overread.domain.strata import Factor
from overread.monitor.calendar import first_regular_day
from overread.monitor.denominator import once_each
from overread.monitor.selection import known_strata
from overread.monitor.watch import Watched, watch
from overread.operations.tool_results import ToolResults, tool_results
from overread.store.tool_files import ToolFile
from overread.store.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Subject:
    stored: ToolResults
    triggers: tuple[Triggers, ...]
    as_of: date | None

    @cached_property
    def dated(self) -> Results:
        results = self.stored.results
        kept = results.day != UNDATED
        if self.as_of:
            kept &= results.day <= self.as_of.toordinal()
        if not kept.any():
            lack = f"up to {self.as_of}" if results.day.any() else "with a study date"
            raise InputError(
                f"'{self.stored.tool.name}' has no results {lack}, so there is nothing to chart. "
                "Import results that have dates, or an exam list that gives them."
            )
        kept &= results.day >= first_regular_day(results.day[kept])
        return results if kept.all() else results[kept]

    @cached_property
    def first(self) -> int:
        return int(self.dated.day.min())

    @cached_property
    def last(self) -> int:
        return self.as_of.toordinal() if self.as_of else int(self.dated.day.max())

    @cached_property
    def strata(self) -> dict[Factor, tuple[str, ...]]:
        return known_strata(self.dated)

    @cached_property
    def watched(self) -> Watched:
        return watch(once_each(self.dated), self.triggers, self.stored.tool.events, self.last)


_latest: WeakKeyDictionary[Workspace, tuple[object, Subject]] = WeakKeyDictionary()
_turn = Lock()


def subject(workspace: Workspace, name: str, as_of: date | None = None) -> Subject:
    with workspace.tool_files.reading(name) as file:
        triggers = trigger_versions(file)
        # Not the revision: a note raises it, and a restore can lower it.
        tool = file.tool()
        key = (name, tool.profile, tool.events, triggers, as_of, file.checksums())
    with _turn:
        if workspace not in _latest or _latest[workspace][0] != key:
            _latest[workspace] = key, Subject(tool_results(workspace, name), triggers, as_of)
        return _latest[workspace][1]


def trigger_versions(file: ToolFile) -> tuple[Triggers, ...]:
    return (Triggers(), *file.records("triggers", Triggers))
