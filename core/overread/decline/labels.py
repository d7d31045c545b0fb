"""A tool's labels with how each came to be made, and the merging of later ones into them."""

from dataclasses import dataclass, fields, replace
from datetime import date
from typing import ClassVar

import numpy as np

from overread.domain.columns import Coded, Columns
from overread.domain.decline import LabelCount
from overread.domain.record import Booleans, Integers
from overread.domain.results import DESCRIBING, UNDATED, Labels, Results
from overread.domain.scores import UNKNOWN
from overread.metrics.weighted_sample import NOT_STATED
from overread_models.card import name_key


@dataclass(frozen=True, eq=False)
class Origins(Columns):
    """Stored beside the labels. A label without a row here came from a table that said nothing."""

    accession: Coded
    finding: Coded
    chosen_by: Integers
    drawn: Booleans

    BLANKS: ClassVar[dict[str, np.generic]] = {"chosen_by": np.int8(NOT_STATED), "drawn": np.False_}


@dataclass(frozen=True, eq=False)
class Judged(Labels):
    chosen_by: Integers
    drawn: Booleans

    BLANKS: ClassVar[dict[str, np.generic]] = Labels.BLANKS | Origins.BLANKS

    @classmethod
    def of(cls, labels: Labels, origins: Origins) -> "Judged":
        rows = rows_in(labels, origins)
        return cls.build(
            **labels.columns(),
            chosen_by=np.append(origins.chosen_by, NOT_STATED)[rows],
            drawn=np.append(origins.drawn, False)[rows],
        )

    def parts(self) -> tuple[Labels, Origins]:
        labels = Labels(**{at.name: getattr(self, at.name) for at in fields(Labels)})
        return labels, Origins(self.accession, self.finding, self.chosen_by, self.drawn)

    def spelt_as(self, results: Results) -> "Judged":
        """Labels that came before their results may differ from them in case."""
        studies = {name.casefold(): name for name in results.accession.used()}
        findings = {name_key(name): name for name in results.finding.used()}
        exact = set(results.accession.used())
        names = Coded.of(
            name if name in exact else studies.get(name.casefold(), name)
            for name in self.accession.values
        )
        kinds = Coded.of(findings.get(name_key(name), name) for name in self.finding.values)
        spelt = replace(
            self, accession=names[self.accession.codes], finding=kinds[self.finding.codes]
        )
        return spelt[np.unique(rows_in(spelt, spelt))]


@dataclass(frozen=True)
class Changes:
    added: int
    replaced: int
    duplicates: int
    anything: bool


def rows_in(wanted: Labels | Results, table: Labels | Origins | Results) -> Integers:
    """For each study and finding, the last row of the table that has them, or -1."""
    if not len(table):
        return np.full(len(wanted), -1)
    width = len(table.finding.values)
    keys = table.accession.codes.astype(np.int64) * width + table.finding.codes
    study, finding = (
        wanted.accession.codes_in(table.accession),
        wanted.finding.codes_in(table.finding),
    )
    sought = np.where((study < 0) | (finding < 0), -1, study.astype(np.int64) * width + finding)
    order = np.argsort(keys, kind="stable")
    rows = order[np.searchsorted(keys[order], sought, "right") - 1]
    return np.where(keys[rows] == sought, rows, -1)


def merge(stored: Judged, later: Judged) -> tuple[Judged, Changes]:
    """A later label replaces the earlier one, and keeps whatever it leaves unsaid."""
    both = Judged.joined([stored, later])
    own = np.arange(len(stored), len(both))
    earlier = rows_in(later, stored)
    known = earlier >= 0
    old = np.where(known, earlier, own)
    same = known & (both.value[old] == later.value)
    # An answer that agrees with a table must not take the study out of that table.
    in_table = same & both.source.equals("")[old]
    unsaid = {name: getattr(later, name).equals("") for name in DESCRIBING} | {
        "age": np.isnan(later.age),
        "chosen_by": later.chosen_by == NOT_STATED,
        "drawn": ~later.drawn,
        "source": in_table,
    }
    columns = {
        name: column[np.where(unsaid.get(name, False), old, own)]
        for name, column in both.columns().items()
    }
    newest = Judged.build(**columns)
    anything = not same.all() or any(
        _differ(column, both.columns()[name][old]) for name, column in columns.items()
    )
    kept = np.ones(len(stored), bool)
    kept[earlier[known]] = False
    changes = Changes(int((~known).sum()), int((known & ~same).sum()), int(same.sum()), anything)
    return Judged.joined([stored[kept], newest]), changes


def _differ(one: Coded | np.ndarray, other: Coded | np.ndarray) -> bool:
    left, right = (at.codes if isinstance(at, Coded) else at for at in (one, other))
    return not np.array_equal(left, right, equal_nan=True)


def count_labels(labels: Labels, results: Results) -> tuple[LabelCount, ...]:
    rows = rows_in(labels, results)
    days = np.append(results.day, UNDATED)[rows]
    counts = []
    for finding in labels.finding.used():
        own = labels.finding.equals(finding)
        values, dated = labels.value[own], days[own & (days != UNDATED)]
        counts.append(
            LabelCount(
                finding=finding,
                present=int((values == 1).sum()),
                absent=int((values == 0).sum()),
                uncertain=int((values == UNKNOWN).sum()),
                waiting=int((rows[own] < 0).sum()),
                first=date.fromordinal(dated.min()) if len(dated) else None,
                last=date.fromordinal(dated.max()) if len(dated) else None,
            )
        )
    return tuple(counts)
