"""Reading all that is recorded of one tool."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from overread.domain.inventory import EVENT_TITLES, Event, Tool
from overread.domain.register import (
    FIELD_TITLES,
    FROM_CARD,
    NOT_RECORDED,
    Change,
    Entry,
    VersionSeen,
    entry,
    results_text,
    span_text,
    value_text,
)
from overread.domain.results import UNDATED, Results
from overread.domain.wording import count, local_time
from overread.operations.operation import Context, Request, operation
from overread.operations.tools.fields import NamedTool
from overread.operations.tools.history import history
from overread.store.workspace import Workspace


class ShowTool(Request):
    name: NamedTool


class ToolShown(Entry):
    versions_seen: tuple[VersionSeen, ...]
    history: tuple[Change, ...]

    def lines(self) -> Iterator[str]:
        values = {field: value_text(getattr(self, field)) for field in FIELD_TITLES}
        values["review_date"] = self.review_text
        values["intended_use"] += f" ({FROM_CARD})" * self.intended_use_from_card
        del values["findings"]
        yield f"{self.name}: {results_text(self.holdings)}"
        for field, value in values.items():
            yield f"  {FIELD_TITLES[field]}: {value or NOT_RECORDED}".replace("\n", "\n    ")
        sections = {
            "Findings": [f"{name}: {self.threshold_text(name)}" for name in self.findings],
            "Versions in the results": list(map(_seen_text, self.versions_seen)),
            "Events": list(map(event_text, self.events)),
            "Changes": [f"{local_time(at.at)}  {at.text()}" for at in self.history],
        }
        for title, rows in sections.items():
            yield title
            yield from (f"  {row}" for row in rows or ["none"])


@operation("tool show")
def show_tool(context: Context, request: ShowTool) -> ToolShown:
    """Show a tool's profile, its events and every change to the profile."""
    with context.workspace.tool_files.reading(request.name) as file:
        tool, changes = file.tool(), history(file)
        results = file.results() if tool.holdings.versions else Results.build()
    standing = results.standing()
    return ToolShown(
        **dict(entry_of(context.workspace, tool)),
        versions_seen=tuple(_seen(standing, version) for version in tool.holdings.versions),
        history=changes,
    )


def entry_of(workspace: Workspace, tool: Tool) -> Entry:
    model = workspace.tools.find(tool.name) if tool.has_model else None
    return entry(tool, model.card if model else None, date.today())


def event_text(event: Event) -> str:
    return f"{event.date}  {EVENT_TITLES[event.kind]}: {event.text} [{event.id}]"


def _seen(results: Results, version: str) -> VersionSeen:
    rows = results.version.equals(version)
    days = results.day[rows & (results.day != UNDATED)]
    return VersionSeen(
        version=version,
        studies=int(np.count_nonzero(np.bincount(results.accession.codes[rows]))),
        first=date.fromordinal(days.min()) if len(days) else None,
        last=date.fromordinal(days.max()) if len(days) else None,
    )


def _seen_text(seen: VersionSeen) -> str:
    return f"{seen.version}: {count(seen.studies, 'study')}, {span_text(seen.first, seen.last)}"
