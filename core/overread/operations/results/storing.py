"""The one way in which results and exams reach a tool's file, whatever their source."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from overread.domain.imports import Counts, ImportKind, Layout, Refusal, Stored
from overread.domain.record import Integers
from overread.domain.results import Results
from overread.domain.runs import now
from overread.feeds.entries import Entries
from overread.feeds.merging import merge
from overread.feeds.spellings import respelt
from overread.operations.operation import Context
from overread.operations.results.ledger import (
    LedgerEntry,
    keep,
    past_imports,
    read_entries,
    write_entries,
)

_KINDS: tuple[ImportKind, ...] = ("results", "exams")


@dataclass(frozen=True, eq=False)
class Delivery:
    rows: Entries
    source: str
    kind: ImportKind = "results"
    sha256: str = ""
    layout: Layout | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """Those that the user has just stated."""
    positives_only: bool = False
    as_written: bool = True
    """Accession numbers that look shortened are not refused."""


@dataclass(frozen=True, eq=False)
class Receipt:
    counts: Counts
    refused: dict[str, Integers]


def store_results(context: Context, tool: str, incoming: Results, source: str) -> Stored:
    """Merges results as `results import` does. `source` names them in the tool's history."""
    rows = Entries.build(**incoming.columns())
    with context.workspace.tool_files.changing(tool, create=True) as file:
        stored, profile = read_entries(file, "results"), file.profile()
        rows = respelt(rows, [stored], profile.findings).with_thresholds(profile.thresholds)
        number = len(past_imports(file)) + 1
        merged = merge(stored, rows, number)
        write_entries(file, "results", merged.rows)
        findings = dict.fromkeys(rows.finding.used()) | profile.findings
        file.put("profile", profile.model_copy(update={"findings": findings}))
        counts = merged.counts.model_dump()
        keep(
            file,
            LedgerEntry(number=number, kind="results", file=source, imported_at=now(), **counts),
        )
    refused = [Refusal(file=source, reason=why) for why, at in merged.refused.items() for _ in at]
    return Stored(**counts, refused=tuple(refused))
