"""Recognising a patient or an image again in another data set, without keeping who it is."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from overread.domain.cases import Case
from overread.domain.tools import Learnt
from overread.domain.wording import count
from overread.operations.learning.cohort import Cohort

_DIGITS = 16


def marks_of(case: Case) -> set[str]:
    """File names, and what stands in for a missing id, may be another person's elsewhere."""
    marks = {case.image.sha256[:_DIGITS]}
    if case.patient_known:
        marks.add(_mark(f"patient {case.patient}"))
    elif case.image.study_uid:
        marks.add(_mark(f"study {case.image.study_uid}"))
    return marks


def marks_in(cohorts: Iterable[Cohort]) -> set[str]:
    return {mark for each in cohorts for case in each.selection.cases for mark in marks_of(case)}


def marked_patients(cohort: Cohort, marks: Collection[str]) -> set[str]:
    cases = cohort.selection.cases
    return {case.patient for case in cases if any(mark in marks for mark in marks_of(case))}


def learnt_notes(learnt: Learnt, cases: Sequence[Case]) -> list[str]:
    """For an audit, in which nothing else shows which side of Overread's own split a case is on."""
    marks = learnt.fit | learnt.select
    if not marks or not (seen := sum(not marks.isdisjoint(marks_of(case)) for case in cases)):
        return []
    return [
        f"In Overread, the model learnt from {seen:,} of {count(len(cases), 'image')}, or from "
        "their patients, so it looks better than it is. Its training or repair has the figures "
        "for held-out patients."
    ]


def _mark(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGITS]
