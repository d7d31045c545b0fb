"""Which rows are about the same study, finding and version, and which contradict the patient."""

from dataclasses import dataclass

import numpy as np

from overread.domain.record import Booleans, Integers
from overread.feeds.entries import Entries

_DENSE = 4


@dataclass(frozen=True, eq=False)
class Keys:
    study: Integers
    """A number for each accession and finding."""
    result: Integers
    """A number for each accession, finding and version."""
    unclear: Booleans
    """The row names no version, and other rows of its study name several."""


def keys_of(rows: Entries) -> Keys:
    """A blank version stands for the first that is named for the study."""
    pairs = rows.accession.codes.astype(np.int64) * len(rows.finding.values) + rows.finding.codes
    study = _numbered(pairs)
    del pairs
    version, blank = rows.version.codes, rows.version.equals("")
    first = first_of_each(study, np.flatnonzero(~blank), len(rows))[study]
    resolved = np.where(blank & (first >= 0), version[first], version)
    several = np.zeros(len(rows), bool)
    several[study[~blank & (version != version[first])]] = True
    result = _numbered(study.astype(np.int64) * len(rows.version.values) + resolved)
    return Keys(study, result, blank & several[study])


def other_patients(rows: Entries) -> Booleans:
    """The rows whose accession belongs to somebody else in an earlier row that stands."""
    named, patient = ~rows.patient_id.equals(""), rows.patient_id.codes
    candidates = np.flatnonzero(named & (rows.replaced_by == 0))
    owner = first_of_each(rows.accession.codes, candidates, len(rows.accession.values))
    owner = owner[rows.accession.codes]
    differs = named & (owner >= 0) & (patient != patient[owner])
    for row in np.flatnonzero(differs).tolist():
        differs[row] = _plain(rows.patient_id.at(row)) != _plain(rows.patient_id.at(owner[row]))
    return np.asarray(differs)


def first_of_each(groups: Integers, candidates: Integers, size: int) -> Integers:
    """For each group, the first of the candidate rows that is in it, or -1."""
    first = np.full(size, len(groups), np.int32)
    np.minimum.at(first, groups[candidates], candidates.astype(np.int32))
    return np.where(first == len(groups), np.int32(-1), first)


def _numbered(values: Integers) -> Integers:
    if (size := int(values.max(initial=0)) + 1) > _DENSE * len(values):
        return np.unique(values, return_inverse=True)[1].astype(np.int32)
    # Sorting would take four copies of the values.
    used = np.zeros(size, bool)
    used[values] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[values]


def _plain(patient_id: str) -> str:
    """A patient whose id has been through a spreadsheet is the same patient."""
    return patient_id.removesuffix(".0").lstrip("0").casefold()
