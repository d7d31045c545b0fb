"""Keeping what is learnt from one data set out of the tests of another."""

from collections.abc import Sequence

from overread.operations.learning.cohort import Cohort, Cohorts, kept_from
from overread.operations.learning.marks import marked_patients, marks_in
from overread.operations.learning.parting import plain_name

_SHARE_ALIKE_IN_COPIES = 0.9


def kept_apart(old: Cohorts, new: Cohorts) -> tuple[Cohorts, Cohorts]:
    """No patient or image is tested in one and learnt from in the other."""
    copies = _are_copies(old, new)
    return _apart_from(old, new, by_name=copies), _apart_from(new, old, by_name=copies)


def _apart_from(own: Cohorts, other: Cohorts, *, by_name: bool) -> Cohorts:
    notes = list(own.notes)
    known_by = "id, image or file name" if by_name else "id or image"
    why = f"who, going by {known_by}, is learnt from in '{other.fit.part.data}'"

    def without(cohort: Cohort, learnt: Sequence[Cohort]) -> Cohort:
        patients = marked_patients(cohort, marks_in(learnt))
        if by_name:
            names, cases = _labels_by_name(learnt), cohort.selection.cases
            patients |= {case.patient for case in cases if plain_name(case) in names}
        return kept_from(cohort, patients, why, notes)

    chosen = without(own.select, [other.fit])
    tests = tuple(without(test, [other.fit, other.select]) for test in own.tests)
    return Cohorts(own.fit, chosen, tests, tuple(notes)).checked()


def _are_copies(old: Cohorts, new: Cohorts) -> bool:
    """Altered copies keep their file names and labels. Strangers named 1.png keep only names."""
    first, second = _labels_by_name(old.all), _labels_by_name(new.all)
    alike = sum(second.get(name) == labels for name, labels in first.items())
    return alike >= _SHARE_ALIKE_IN_COPIES * min(len(first), len(second))


def _labels_by_name(cohorts: Sequence[Cohort]) -> dict[str, bytes]:
    return {
        plain_name(case): row.tobytes()
        for cohort in cohorts
        for case, row in zip(cohort.selection.cases, cohort.reference.values, strict=True)
    }
