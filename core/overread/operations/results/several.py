"""Importing each table of a folder in turn, with one answer for all."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from overread.domain.errors import Damaged, InputError
from overread.domain.imports import Counts, Imported, Statuses
from overread.domain.record import Record
from overread.domain.wording import count
from overread.feeds.sheet import REFUSALS_LISTED
from overread.operations.results.requests import ImportTable


def import_each(
    run: Callable[[ImportTable], Imported], request: ImportTable, files: Sequence[Path]
) -> Imported:
    """Each is an import of its own, in the history and for undoing."""
    done: list[Imported] = []
    for file in files:
        try:
            done.append(run(request.model_copy(update={"file": file})))
        except Damaged:
            raise
        except InputError as error:
            stored = count(0 if request.dry_run else len(done), "older table")
            raise InputError(
                f"Stopped at {file.name}, with {stored} imported. {error} Importing the folder "
                "again counts nothing twice."
            ) from error
    return _together(request, done)


def _together(request: ImportTable, done: list[Imported]) -> Imported:
    warnings = [f"{each.file}: {warning}" for each in done for warning in each.warnings]
    if request.dry_run and done[1:]:
        warnings.append("A dry run tries each table alone, so overlaps are counted in each.")
    return done[-1].model_copy(
        update={
            **_sums(Counts, done),
            "file": request.file.name,
            "statuses": Statuses(**_sums(Statuses, [each.statuses for each in done])),
            "refused": tuple(at for each in done for at in each.refused)[:REFUSALS_LISTED],
            "refused_rows": sum(each.refused_rows for each in done),
            "findings": {name: limit for each in done for name, limit in each.findings.items()},
            "warnings": tuple(warnings),
        }
    )


def _sums(kind: type[Record], records: Sequence[Record]) -> dict[str, Any]:
    return {name: sum(getattr(each, name) for each in records) for name in kind.model_fields}
