"""Each labelled study of one finding, beside what the tool said of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from overread.acceptance.selection import Selection, selection_of
from overread.domain.columns import Array, Coded
from overread.domain.decline import ChosenBy
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.results import ANALYSED, DESCRIBING, INDETERMINATE, NO_RESULT, Labels, Results
from overread.domain.scores import UNKNOWN
from overread.metrics.estimates import is_below
from overread.metrics.proportions import proportion
from overread.metrics.weighted_sample import UNLABELLED, Studies

ONLY_FLAGS_SENT = "the results hold only flagged studies"
ONLY_FLAGS_LABELLED = "only flagged studies are labelled"

# Tools that score only what they flag differ by far more than this.
_SCORED_ALIKE = 0.25
_FEWEST_TO_SUSPECT = 5
# Leaves room for a sample from one season or site.
_UNLIKE = 1.25


@dataclass(frozen=True, eq=False)
class Cases:
    finding: str
    truth: Integers
    """1, 0 or UNKNOWN."""
    said: Results
    """A row for each label, with NO_RESULT where the tool has none."""
    patients: Integers
    in_zero_to_one: bool
    """Of all the tool's scores for the finding, labelled or not."""
    flags_elsewhere: Booleans
    """Its decisions on the studies that have no label."""
    chosen_by: ChosenBy | None = None
    selection: Selection | None = None

    @cached_property
    def positive(self) -> Booleans:
        return np.asarray(self.truth == 1)

    @cached_property
    def flagged(self) -> Booleans:
        return np.asarray(self.said.flag == 1)

    @cached_property
    def analysed(self) -> Booleans:
        return np.asarray((self.truth != UNKNOWN) & (self.said.status == ANALYSED))

    @cached_property
    def decided(self) -> Booleans:
        return self.analysed & self.said.decided

    @cached_property
    def scored(self) -> Booleans:
        return np.asarray(self.analysed & np.isfinite(self.said.score))

    @cached_property
    def no_decisions(self) -> str | None:
        """Why nothing can be counted, if so."""
        if not self.analysed.any():
            return "no study has both a result and a definite label"
        if not self.decided.any():
            return "the tool has scores but no threshold"
        return None

    @cached_property
    def unseen_misses(self) -> str | None:
        """Why sensitivity would be 100% whatever the tool misses, if so."""
        if not self.decided.any() or not self.flagged[self.decided].all():
            return None
        negative, elsewhere = self.truth == 0, self.flags_elsewhere
        silent = negative & (self.said.status == NO_RESULT)
        if elsewhere.all() and silent.sum() >= _FEWEST_TO_SUSPECT:
            return ONLY_FLAGS_SENT
        seldom_flags = 2 * elsewhere.sum() < len(elsewhere)
        if seldom_flags and (negative & self.decided).sum() >= _FEWEST_TO_SUSPECT:
            return ONLY_FLAGS_LABELLED
        return None

    @cached_property
    def spoilt(self) -> str | None:
        """Why plain counts would mislead, if so."""
        return self.unseen_misses or (self.selection.spoils_counts if self.selection else None)

    @cached_property
    def one_class(self) -> str | None:
        """Why a figure that moves with prevalence would mean nothing, if so."""
        kinds = np.unique(self.truth[self.analysed])
        if len(kinds) != 1:
            return None
        return "no case is free of the finding" if kinds[0] else "no case has the finding"

    @cached_property
    def is_untypical(self) -> bool:
        """Flagged at another rate than the tool's other studies, as an enriched sample is."""
        if self.chosen_by == "truth" or self.selection or self.one_class:
            return True
        own, rest = self.flagged[self.decided], self.flags_elsewhere
        if not len(own) or not len(rest):
            return False
        ours = proportion(own, self.patients[self.decided], "")
        theirs = proportion(rest, np.arange(len(rest)), "")
        return is_below(ours, theirs, _UNLIKE) or is_below(theirs, ours, _UNLIKE)

    @cached_property
    def no_scores(self) -> str | None:
        """Why nothing can be ranked, if so."""
        if not self.analysed.any():
            return self.no_decisions
        if not self.scored.any():
            return "the tool gives flags and no scores"
        groups = (self.decided & self.flagged, self.decided & ~self.flagged)
        shares = [self.scored[group].mean() for group in groups if group.any()]
        if shares and np.ptp(shares) > _SCORED_ALIKE:
            return "whether a study has a score depends on its flag"
        return None


def cases_of(
    finding: str, labels: Labels, results: Results, chosen_by: ChosenBy | None = None
) -> Cases:
    """`labels` are of this finding alone, and `results` have each study at most once."""
    results = results.of_finding(finding)
    row_of_study = np.full(len(results.accession.values) + 1, -1)
    row_of_study[results.accession.codes] = np.arange(len(results))
    rows = row_of_study[labels.accession.codes_in(results.accession)]
    nothing = Results.build(status=[NO_RESULT])
    found = _with_last(results, nothing)[rows]
    empty = (found.status == ANALYSED) & (found.flag == UNKNOWN) & ~np.isfinite(found.score)
    columns: dict[str, Array] = {
        **found.columns(),
        "accession": labels.accession,
        "status": np.where(empty, INDETERMINATE, found.status),
        "age": np.where(np.isnan(found.age), labels.age, found.age),
        **{name: _either(getattr(found, name), getattr(labels, name)) for name in DESCRIBING},
    }
    said = Results.build(**columns)
    elsewhere = results.decided
    elsewhere[rows[rows >= 0]] = False
    patients = _patients(labels.accession, found.patient_id, labels.patient_id)
    studies = _studies(said, labels.value, patients, results[elsewhere])
    return Cases(
        finding,
        labels.value,
        said,
        patients,
        _in_zero_to_one(results.score),
        results.flag[elsewhere] == 1,
        chosen_by,
        selection_of(studies, chosen_by),
    )


def _studies(said: Results, truth: Integers, patients: Integers, rest: Results) -> Studies:
    """All that the tool decided, labelled or not."""
    own = said.decided
    return Studies.build(
        **{at: np.r_[getattr(said, at)[own], getattr(rest, at)] for at in ("day", "flag", "score")},
        patient=np.r_[patients[own], len(patients) + rest.patients()],
        truth=np.r_[truth[own], np.full(len(rest), UNLABELLED)],
    )


def _with_last(results: Results, row: Results) -> Results:
    # Identifiers are many, and the labels have them already.
    kept = {name: at for name, at in results.columns().items() if name != "accession"}
    return Results.joined([Results.build(**kept), row])


def _either(first: Coded, second: Coded) -> Coded:
    if not any(first.values):
        return second
    both = Coded.joined([first, second])
    codes = np.where(first.equals(""), both.codes[len(first) :], both.codes[: len(first)])
    return Coded(codes, both.values)


def _patients(studies: Coded, *ids: Coded) -> Integers:
    """The fuller list of ids comes first, since two files may number their patients apart.

    Numbered in sorted order, so that the order of a table's rows changes no interval.
    """
    numbers, used = _ranks(studies), len(studies.values)
    for column in sorted(ids, key=lambda column: -column.equals("").sum()):
        numbers = np.where(column.equals(""), numbers, used + _ranks(column))
        used += len(column.values)
    return np.unique(numbers, return_inverse=True)[1]


def _ranks(column: Coded) -> Integers:
    order = sorted(range(len(column.values)), key=column.values.__getitem__)
    return np.argsort(order)[column.codes]


def _in_zero_to_one(scores: Floats) -> bool:
    return not ((scores < 0) | (scores > 1)).any()
