"""A tool's stored rows with their stages, and the record of its imports."""

from dataclasses import dataclass, fields, replace
from typing import ClassVar

import numpy as np

from overread.domain.columns import Columns
from overread.domain.imports import ImportKind, Layout, PastImport
from overread.domain.inventory import Profile
from overread.domain.record import Integers, Record
from overread.domain.results import Results
from overread.feeds.entries import CANCELLED, FINAL, Entries
from overread.store.tool_files import ToolFile

_WITHDRAWN = -1
"""The `replaced_by` of a cancellation, which is the last word on a study but is never counted."""


@dataclass(frozen=True, eq=False)
class _Stages(Columns):
    stage: Integers

    BLANKS: ClassVar[dict[str, np.generic]] = {"stage": np.int8(FINAL)}


class ProfileChange(Record):
    """What an import did to the profile, so that undoing it can put that back."""

    new_findings: tuple[str, ...] = ()
    thresholds: dict[str, tuple[float | None, float]] = {}  # noqa: RUF012
    """Before and after."""
    made_positives_only: bool = False

    @classmethod
    def between(cls, before: Profile, after: Profile) -> "ProfileChange":
        old = before.findings
        return cls(
            new_findings=tuple(name for name in after.findings if name not in old),
            thresholds={
                name: (old.get(name), limit)
                for name, limit in after.thresholds.items()
                if old.get(name) != limit
            },
            made_positives_only=after.positives_only and not before.positives_only,
        )

    def taken_back(self, profile: Profile) -> Profile:
        """What the user has edited since then stays."""
        findings = dict(profile.findings)
        for name, (before, after) in self.thresholds.items():
            if findings.get(name) == after:
                findings[name] = before
        for name in self.new_findings:
            if findings.get(name) is None:
                findings.pop(name, None)
        positives_only = profile.positives_only and not self.made_positives_only
        return profile.model_copy(update={"findings": findings, "positives_only": positives_only})


class LedgerEntry(PastImport):
    layout: Layout | None = None
    profile_change: ProfileChange = ProfileChange()

    def public(self) -> PastImport:
        return PastImport(**self.model_dump(exclude={"layout", "profile_change"}))


def read_entries(file: ToolFile, kind: ImportKind) -> Entries:
    rows, stages = file.table(kind, Results), file.table(f"{kind}_stages", _Stages)
    # Simulated results are written without stages.
    stage = stages.stage if len(stages) == len(rows) else np.full(len(rows), FINAL)
    rows = replace(rows, replaced_by=np.maximum(rows.replaced_by, 0))
    return Entries.build(**rows.columns(), stage=stage)


def write_entries(file: ToolFile, kind: ImportKind, entries: Entries) -> None:
    rows = Results(**{field.name: getattr(entries, field.name) for field in fields(Results)})
    withdrawn = (entries.stage == CANCELLED) & (entries.replaced_by == 0)
    if withdrawn.any():
        rows = replace(rows, replaced_by=np.where(withdrawn, _WITHDRAWN, rows.replaced_by))
    if kind == "results":
        file.write_results(rows)
    else:
        file.write(kind, rows)
    file.write(f"{kind}_stages", _Stages(entries.stage))


def past_imports(file: ToolFile) -> list[LedgerEntry]:
    """Oldest first, with those that were undone."""
    return file.records("import", LedgerEntry)


def layouts(file: ToolFile, kind: ImportKind) -> list[Layout]:
    """Newest first. That of an import which was undone is forgotten."""
    standing = [at for at in reversed(past_imports(file)) if at.kind == kind and not at.undone_at]
    distinct = {at.layout.model_dump_json(): at.layout for at in standing if at.layout}
    return list(distinct.values())


def keep(file: ToolFile, entry: LedgerEntry) -> None:
    file.put("import", entry, key=str(entry.number))
