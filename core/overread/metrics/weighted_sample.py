"""The labelled studies of a set, and how many studies each of them stands for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from overread.domain.columns import Columns
from overread.domain.decline import ChosenBy
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.results import UNDATED
from overread.domain.scores import UNKNOWN

UNLABELLED = -2
NOT_STATED, BY_FLAG, BY_TRUTH = range(3)
CHOICES: dict[ChosenBy | None, int] = {None: NOT_STATED, "flag": BY_FLAG, "truth": BY_TRUTH}
_STRETCH_DAYS = 30
_LABELS_IN_A_STRATUM = 30
_GAP_DAYS = 14
_LABELS_DUE_IN_A_GAP = 10
_MOST_UNCERTAIN, _FEWEST_BLANKS = 0.25, 20


@dataclass(frozen=True, eq=False)
class Studies(Columns):
    """Every study of a set that the tool flagged or cleared for one finding."""

    day: Integers
    flag: Integers
    score: Floats
    patient: Integers
    truth: Integers
    """1, 0, UNKNOWN for uncertain, or UNLABELLED."""
    chosen_by: Integers
    drawn: Booleans
    """By a review queue, whichever table may also hold it."""

    BLANKS: ClassVar[dict[str, np.generic]] = {
        "day": np.int32(UNDATED),
        "flag": np.int8(0),
        "score": np.float64("nan"),
        "patient": np.int64(0),
        "truth": np.int8(UNLABELLED),
        "chosen_by": np.int8(NOT_STATED),
        "drawn": np.False_,
    }

    @property
    def labelled(self) -> Booleans:
        return np.asarray(self.truth != UNLABELLED)


@dataclass(frozen=True, eq=False)
class Sample:
    studies: Studies
    """Only the labelled ones."""
    stratum: Integers
    """Odd for flagged studies, and even for the others."""
    sizes: Floats
    """The studies in each stratum, labelled or not."""
    unread: Floats
    """For each stratum, the sum over patients of the square of their unlabelled studies."""
    by_truth: bool = False
    left_out: int = 0
    known_misses: int = 0
    taken_as_unread: int = 0

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.stratum, minlength=len(self.sizes))

    @cached_property
    def weights(self) -> Floats:
        return np.asarray((self.sizes / np.maximum(self.counts, 1))[self.stratum])

    @cached_property
    def weighted(self) -> bool:
        return bool((self.sizes != self.counts).any())

    @cached_property
    def patients(self) -> tuple[Integers, Integers]:
        """The distinct patients, and each study's place among them."""
        return np.unique(self.studies.patient, return_inverse=True)

    def heaviest(self, flag: int) -> float:
        return float(self.weights[self.studies.flag == flag].max(initial=1))

    def lacks(self, flag: int) -> bool:
        """There are such studies, and nothing is known of the truth in them."""
        known = (self.studies.flag == flag) & (self.studies.truth != UNKNOWN)
        return bool(self.sizes[flag::2].any() and not known.any())

    def with_uncertain(self, truth: int) -> "Sample":
        settled = np.where(self.studies.truth == UNKNOWN, truth, self.studies.truth)
        return replace(self, studies=replace(self.studies, truth=settled))


def sample_of(studies: Studies) -> Sample:
    """Labels chosen by the truth cannot be pooled with others, so the larger kind is used."""
    labelled = studies.labelled
    enriched = labelled & (studies.chosen_by == BY_TRUTH)
    ordinary = labelled & (studies.drawn | ~enriched)
    if enriched.sum() > ordinary.sum():
        chosen = studies[enriched]
        sizes = np.bincount(chosen.flag, minlength=2).astype(float)
        others = int(labelled.sum()) - len(chosen)
        return Sample(chosen, chosen.flag, sizes, np.zeros(2), by_truth=True, left_out=others)
    blanks = _stand_for_blanks(studies, ordinary)
    misses = _known_misses(studies, ordinary & ~blanks)
    ordinary &= ~blanks & ~misses
    studies = replace(studies, truth=np.where(ordinary, studies.truth, UNLABELLED))
    if ordinary.all():
        stratum = studies.flag.astype(np.int64)
    else:
        studies = studies[_reviewed_days(studies)]
        stratum = 2 * _stretches(studies) + studies.flag
    known = studies.labelled
    sizes = np.bincount(stratum, minlength=2).astype(float)
    pairs, repeats = np.unique(
        studies.patient[~known] * len(sizes) + stratum[~known], return_counts=True
    )
    unread = np.bincount(pairs % len(sizes), repeats**2.0, len(sizes)).astype(float)
    set_aside = int(misses.sum()), int(blanks.sum())
    left_out = int(labelled.sum() - known.sum()) - sum(set_aside)
    return Sample(studies[known], stratum[known], sizes, unread, False, left_out, *set_aside)


def _stand_for_blanks(studies: Studies, labelled: Booleans) -> Booleans:
    """Tables write NA or -1 for what nobody read, and that is mostly the unflagged studies."""
    listed = labelled & ~studies.drawn
    uncertain = listed & (studies.truth == UNKNOWN)
    some, of = (np.bincount(studies.flag[at], minlength=2) for at in (uncertain, listed))
    return np.asarray(uncertain & ((some >= _FEWEST_BLANKS) & (some > _MOST_UNCERTAIN * of)).any())


def _known_misses(studies: Studies, labelled: Booleans) -> Booleans:
    """Where a table's unflagged studies all have the finding, they are no sample of the rest."""
    unflagged = studies.flag == 0
    listed = labelled & unflagged & ~studies.drawn
    fair = (studies.truth[listed] == 0).any() or labelled[unflagged].all()
    return np.asarray(listed & (not fair and (studies.truth[listed] == 1).any()))


def _reviewed_days(studies: Studies) -> Booleans:
    """Without the weeks in which nobody labelled flagged studies, or unflagged ones.

    Prevalence may have been different then, so labels from other weeks cannot speak for them.
    """
    keep = np.ones(len(studies), bool)
    for flag in (0, 1):
        days = studies.day[studies.flag == flag]
        seen = studies.day[(studies.flag == flag) & studies.labelled]
        if not len(seen):
            continue
        edges = np.unique([studies.day.min() - 1, *seen.tolist(), studies.day.max() + 1])
        unseen = days[~np.isin(days, edges)]
        due = np.bincount(np.searchsorted(edges, unseen), minlength=len(edges))[1:]
        idle = (due * len(seen) / len(days) >= _LABELS_DUE_IN_A_GAP) & (np.diff(edges) > _GAP_DAYS)
        for start, end in zip(edges[:-1][idle], edges[1:][idle], strict=True):
            keep &= (studies.day <= start) | (studies.day >= end)
    # Flagged and unflagged studies may have been labelled in quite different weeks.
    kept, before = studies.flag[keep & studies.labelled], studies.flag[studies.labelled]
    return keep if np.isin(before, kept).all() else np.ones(len(studies), bool)


def _stretches(studies: Studies) -> Integers:
    """Months, joined until each has enough labels of both kinds to have weights of its own."""
    month = (studies.day - studies.day.min()) // _STRETCH_DAYS
    months, month = np.unique(month, return_inverse=True)
    labels = np.bincount((2 * month + studies.flag)[studies.labelled], minlength=2 * len(months))
    stretch, closed, gathered = np.zeros(len(months), np.int64), 0, np.zeros(2)
    for position, pair in enumerate(labels.reshape(-1, 2)):
        stretch[position] = closed
        gathered += pair
        if gathered.min() >= _LABELS_IN_A_STRATUM:
            closed, gathered = closed + 1, np.zeros(2)
    return np.asarray(np.minimum(stretch, max(closed - 1, 0))[month])
