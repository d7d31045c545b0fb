"""A file or folder as a table with its columns mapped, whether it is a table or messages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.imports import FIELD_TITLES, ImportKind, Layout, Refusal
from overread.domain.inventory import Profile
from overread.feeds.column_names import is_accession_column
from overread.feeds.guessing import complete
from overread.feeds.mapping import Guess, given_mapping, start_guess
from overread.feeds.messages.legend import Legend
from overread.feeds.sheet import REFUSALS_LISTED, Refused, Sheet
from overread.operations.message_tables import MessageTable, is_messages, read_messages
from overread.operations.operation import Context
from overread.operations.results import ledger
from overread.operations.results.requests import ImportResults, ImportTable
from overread.store.tool_files import ToolFile
from overread.tables.reader import Table, read_table, sheet_titles
from overread_models.card import name_key

_NEEDS = "a column such as 'Accession' (name another with --map accession=COLUMN)"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class Memory:
    """What is known of the tool before the file is read."""

    profile: Profile = field(default_factory=Profile)
    findings: Sequence[str] = ()
    layouts: Sequence[Layout] = ()

    def latest(self) -> Layout:
        names = ("date_order", "decimal_mark", "sheet", "repeats")
        stated = (at.model_dump(include=set(names), exclude_none=True) for at in self.layouts[::-1])
        return Layout(**{name: value for each in stated for name, value in each.items()})


@dataclass(frozen=True)
class Source:
    """All that is needed of a file once its cells have been let go."""

    name: str
    sha256: str
    lines: Sequence[int]
    origins: Sequence[str] | None = None
    """For messages, where each row came from."""
    unread: Sequence[Excluded] = ()
    skipped: Sequence[Excluded] = ()
    also_store: Callable[[ToolFile], None] | None = None
    legend: Legend | None = None

    def refusals(self, refused: Refused) -> tuple[Refusal, ...]:
        rows = (
            Refusal(file=self.name, row=self.lines[row], reason=reason)
            if self.origins is None
            else Refusal(file=self.origins[row], reason=reason)
            for row, reason in sorted(refused.reasons.items())[:REFUSALS_LISTED]
        )
        return (*as_refusals(self.unread), *rows)[:REFUSALS_LISTED]


def as_refusals(files: Sequence[Excluded]) -> tuple[Refusal, ...]:
    return tuple(Refusal(file=each.file, reason=each.reason) for each in files)


def kind_of(request: ImportTable) -> ImportKind:
    return "results" if isinstance(request, ImportResults) else "exams"


def recall(context: Context, request: ImportTable) -> Memory:
    if (tool := context.workspace.tool_files.find(request.tool)) is None:
        return Memory()
    with context.workspace.tool_files.reading(tool.name) as file:
        layouts = ledger.layouts(file, kind_of(request))
    findings = dict.fromkeys([*tool.profile.findings, *tool.holdings.findings])
    return Memory(tool.profile, list(findings), layouts)


def open_source(context: Context, request: ImportTable, memory: Memory) -> tuple[Source, Guess]:
    """The guess holds only what the user has said, now or before."""
    path, kind = request.file, kind_of(request)
    context.job.report(f"Reading {path.name}")
    if isinstance(request, ImportResults) and is_messages(path):
        if request.sheet:
            raise InputError(
                f"{path.name} holds messages, which have no sheets. Leave out --sheet."
            )
        return message_source(read_messages(context, request))
    if path.is_dir():
        others = ", and no HL7 or DICOM SR files" * (kind == "results")
        raise InputError(f"{path} holds no CSV or XLSX tables{others}. Choose a file.")
    given = request.layout(given_mapping(request.map, kind))
    keys = {name_key(at.mapping.get("accession", "")) for at in (given, *memory.layouts)} - {""}
    table = read_table(
        path,
        lambda column: name_key(column[:100]) in keys or is_accession_column(column),
        _NEEDS,
        chosen_sheet(path, request.sheet, memory),
        lambda line: context.job.report(f"Reading {path.name}: row {line:,}"),
        packed=True,
    )
    return Source(table.name, table.sha256, table.lines), start_guess(table, given, memory.layouts)


def files_to_import(chosen: Sequence[Path]) -> list[Path]:
    """Oldest first, so that a correction comes after what it corrects. Never none."""
    files = [file for path in chosen for file in _tables_in(path) or [path]]
    return sorted(files, key=lambda at: (at.stat().st_mtime if at.exists() else 0, at.name))


def _tables_in(path: Path) -> list[Path]:
    if not path.is_dir() or is_messages(path):
        return []
    visible = path.glob("[!.~]*")
    return [at for at in visible if at.suffix.lower() in _TABLE_SUFFIXES and at.is_file()]


def chosen_sheet(path: Path, given: str | None, memory: Memory) -> str | None:
    remembered = memory.latest().sheet
    return given or (remembered if remembered and remembered in sheet_titles(path) else None)


def to_sheet(source: Source, guess: Guess, request: ImportTable, memory: Memory) -> Sheet:
    table = guess.table
    if source.origins is None:
        has_limit = bool(memory.profile.thresholds or getattr(request, "threshold", ()))
        complete(guess, kind_of(request), memory.findings, has_limit=has_limit)
    order = list(FIELD_TITLES)
    mapping = dict(sorted(guess.mapping.items(), key=lambda at: order.index(at[0].split(":")[0])))
    layout = request.layout(mapping)
    repeats = (layout.repeats or memory.latest().repeats) if source.origins is None else None
    layout = layout.model_copy(update={"ignored": tuple(guess.ignored), "repeats": repeats})
    refused = Refused(np.zeros(len(table.lines), bool))
    return Sheet(table, layout, memory.latest(), refused, [*table.warnings, *guess.warnings])


def message_source(read: MessageTable) -> tuple[Source, Guess]:
    table: Table = read.table
    mapping = {name: name for name in FIELD_TITLES if name in table.cells}
    source = Source(
        table.name,
        table.sha256,
        table.lines,
        read.origins,
        read.refused,
        read.skipped,
        read.remember_codes,
        read.legend,
    )
    if not len(table.lines):
        first = next(iter([*read.refused, *read.skipped]), None)
        raise InputError(
            f"{source.name} holds no usable result: {len(read.refused):,} refused and "
            f"{len(read.skipped):,} skipped." + (f" {first.file}: {first.reason}." if first else "")
        )
    return source, Guess(table, mapping)
