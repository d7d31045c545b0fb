"""A group of labelled cases with one purpose: to fit, to select or to test on."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from overread.domain.cases import Case
from overread.domain.errors import InputError
from overread.domain.pooling import pool_labels
from overread.domain.record import Integers
from overread.domain.scores import Reference
from overread.domain.training import Part, Population, Role
from overread.domain.wording import count, join, label_text
from overread.jobs.training_orders import Examples
from overread.operations.selection import Selection
from overread.operations.studies import group_studies
from overread_models.card import ModelCard

_PURPOSES: dict[Role, str] = {"fit": "fitting", "select": "selection", "test": "testing"}


@dataclass(frozen=True, eq=False)
class Cohort:
    part: Part
    selection: Selection
    reference: Reference
    """A row for each case of the selection."""
    card: ModelCard

    @classmethod
    def of(
        cls,
        role: Role,
        population: Population,
        split: str | None,
        selection: Selection,
        reference: Reference,
        card: ModelCard,
    ) -> "Cohort":
        cases, truth = selection.cases, _by_study(card, selection.cases, reference.values)
        rows = zip(cases, reference.values.tolist(), strict=True)
        listed = "\n".join(sorted(f"{case.image.sha256} {row}" for case, row in rows))
        part = Part(
            role=role,
            population=population,
            data=selection.dataset.name,
            split=split,
            studies=len(truth),
            images=len(cases),
            patients=len({case.patient for case in cases}),
            present=dict(zip(card.findings, (truth == 1).sum(axis=0).tolist(), strict=True)),
            sha256=hashlib.sha256(listed.encode()).hexdigest(),
        )
        return cls(part, selection, reference, card)

    @property
    def title(self) -> str:
        split = f" (split '{self.part.split}')" if self.part.split else ""
        return f"the cases of '{self.part.data}' for {_PURPOSES[self.part.role]}{split}"

    def examples(self) -> Examples:
        cases = self.selection.cases
        return Examples(
            sources=tuple(case.source(self.selection.dataset.folder) for case in cases),
            truth=self.reference.values,
            studies=_numbered(case.study for case in cases),
            patients=_numbered(case.patient for case in cases),
        )

    def without(self, patients: Collection[str]) -> "Cohort":
        kept = [at for at, case in enumerate(self.selection.cases) if case.patient not in patients]
        selection = replace(self.selection, positions=[self.selection.positions[at] for at in kept])
        reference = replace(self.reference, values=self.reference.values[kept])
        part = self.part
        return Cohort.of(part.role, part.population, part.split, selection, reference, self.card)

    def gaps(self) -> list[str]:
        """The classes of which it has no study, as in "with effusion" or "labelled for mass"."""
        truth = _by_study(self.card, self.selection.cases, self.reference.values)
        answers = {1: "with"} if self.card.task == "multiclass" else {1: "with", 0: "without"}
        gaps = []
        for finding, column in zip(self.card.findings, truth.T, strict=True):
            if words := [word for answer, word in answers.items() if answer not in column]:
                gaps.append(f"{'labelled for' if words[1:] else words[0]} {label_text(finding)}")
        return gaps

    def require_every_class(self, notes: Sequence[str]) -> None:
        """Among many findings some may be rare or unlabelled, but not all of them."""
        gaps = self.gaps()
        if not gaps or (self.card.task == "multilabel" and len(gaps) < len(self.card.findings)):
            return
        lack = f"have no study {gaps[0]}" if self.part.studies else "are none"
        raise InputError(
            f"After parting the patients, {self.title} {lack}. Each part needs every class: add "
            f"labelled cases of other patients, or change the splits. {' '.join(notes)}".strip()
        )


@dataclass(frozen=True, eq=False)
class Cohorts:
    fit: Cohort
    select: Cohort
    tests: tuple[Cohort, ...]
    """One for each held-out split."""
    notes: tuple[str, ...]

    @property
    def all(self) -> tuple[Cohort, ...]:
        return self.fit, self.select, *self.tests

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(cohort.part for cohort in self.all)

    def checked(self) -> "Cohorts":
        """Refuses a part that lacks a class, or for a multi-label model notes it."""
        for cohort in self.all:
            cohort.require_every_class(self.notes)
        lacking = [
            f"Among {cohort.title} there is no study {join(gaps)}."
            for cohort in self.all
            if (gaps := cohort.gaps())
        ]
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *lacking))))


def kept_from(cohort: Cohort, patients: Collection[str], why: str, notes: list[str]) -> Cohort:
    """The cohort without those patients. Adds a note if it had any."""
    if not patients:
        return cohort
    rest = cohort.without(patients)
    lost = count(cohort.part.studies - rest.part.studies, "study")
    notes.append(f"Left out of {cohort.title}: {lost} of {count(len(patients), 'patient')} {why}.")
    return rest


def _by_study(card: ModelCard, cases: Sequence[Case], truth: Integers) -> Integers:
    rows = [
        pool_labels(card, truth[members]) if members[1:] else truth[members[0]]
        for members in group_studies(cases)
    ]
    return np.array(rows, np.int8).reshape(-1, len(card.findings))


def _numbered(names: Iterable[str]) -> Integers:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
