"""A tool's labelled studies, weighted as in the test for decline and parted by patient."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from overread.decline.assessment import Assessment
from overread.decline.labels import Judged, rows_in
from overread.decline.sets import studies_of
from overread.domain.columns import Coded
from overread.domain.errors import InputError
from overread.domain.record import Floats, Integers
from overread.domain.results import DESCRIBING, Results
from overread.domain.scores import UNKNOWN
from overread.domain.strata import strata
from overread.domain.wording import count, join, label_text
from overread.metrics.weighted_sample import Sample, Studies
from overread.operations.repairing.without_weights_scope import Scope
from overread.repair.tool_cases import FACTORS, ToolCases

_FIT_UP_TO, _SELECT_UP_TO = 0.35, 0.5
_FEWEST_PATIENTS = {"fit": 8, "select": 3, "test": 8}
_MOST_UNSCORED = 0.05
_READ_MORE = "Have more read (`overread review draw`), or give a table (--labels)."


@dataclass(frozen=True, eq=False)
class _Placed(Studies):
    row: Integers
    """In the results, so that a sample's studies can be found again."""

    BLANKS: ClassVar[dict[str, np.generic]] = Studies.BLANKS | {"row": np.int64(0)}


@dataclass(frozen=True, eq=False)
class Parted:
    findings: list[str]
    """Those that can be repaired."""
    fit: ToolCases
    select: ToolCases
    test: ToolCases
    old: ToolCases
    """Nothing is fitted on the old studies, so all test, but for patients used in the first two."""
    assessment: Assessment
    omissions: list[str]
    """What could not be repaired or tested, each with the reason."""


def parted(scope: Scope, labels: Judged, seed: int) -> Parted:
    sides = [_described(results, labels) for results in (scope.old, scope.new)]
    placed = [
        _Placed(**studies_of(at, labels).columns(), row=np.arange(len(at)))  # type: ignore[arg-type]
        for at in sides
    ]
    whole = Assessment(
        {
            name: (placed[0][sides[0].finding.equals(name)], placed[1][own])
            for name in scope.findings
            if (own := sides[1].finding.equals(name)).any()
        }
    )
    old, new = (
        ToolCases.joined([_cases(results, pair[side]) for pair in whole.samples.values()])
        for side, results in enumerate(sides)
    )
    place = _places(new.patient, seed)
    parts = {
        "fit": new[place < _FIT_UP_TO],
        "select": new[(place >= _FIT_UP_TO) & (place < _SELECT_UP_TO)],
        "test": new[place >= _SELECT_UP_TO],
    }
    left_alone = {
        name: why
        for name, (_, sample) in whole.samples.items()
        if (why := next(_obstacles(name, sample, parts), None))
    }
    if not (findings := [name for name in whole.samples if name not in left_alone]):
        reasons = [f"{label_text(name)}: {why}" for name, why in list(left_alone.items())[:3]]
        raise InputError(
            f"No threshold can be fitted and tested on the new studies ({scope.new_text}). "
            + " ".join(reasons)
        )
    assessment = Assessment({name: whole.studies[name] for name in findings})
    if assessment.if_enriched:
        raise InputError(
            "The best threshold depends on how the labelled studies were chosen. Say whether by "
            "the tool's flag or at random (--chosen-by flag), or because the answer was known "
            "(--chosen-by truth)."
        )
    omissions = [f"Left as it is: {label_text(name)}: {why}" for name, why in left_alone.items()]
    guarded = []
    for name in findings if len(scope.old) and scope.same_version else ():
        if why := next(_unfair(whole.samples[name][0]), None):
            omissions.append(f"Not tested on the old studies: {label_text(name)}: {why}")
        else:
            guarded.append(name)
    used = [*parts["fit"].patient.used(), *parts["select"].patient.used()]
    old = old[~np.isin(old.patient.texts(), used) & np.isin(old.finding.texts(), guarded)]
    fit, select, test = (at[np.isin(at.finding.texts(), findings)] for at in parts.values())
    return Parted(findings, fit, select, test, old, assessment, omissions)


def _described(results: Results, labels: Judged) -> Results:
    """A label table may know what the results leave unsaid."""
    rows, filled = rows_in(results, labels), {}
    for name in DESCRIBING:
        own = getattr(results, name)
        both = Coded.joined([own, getattr(labels, name), Coded.filled("", 1)])
        codes = np.where(own.equals(""), both.codes[len(own) :][rows], both.codes[: len(own)])
        filled[name] = Coded(codes, both.values)
    age = np.where(np.isnan(results.age), np.append(labels.age, np.nan)[rows], results.age)
    return replace(results, age=age, **filled)  # type: ignore[arg-type]


def _cases(results: Results, sample: Sample) -> ToolCases:
    studies = sample.studies
    assert isinstance(studies, _Placed)
    usable = (studies.truth != UNKNOWN) & np.isfinite(studies.score)
    own = results[studies.row[usable]]
    names = zip(own.patient_id.texts(), own.accession.texts(), strict=True)
    return ToolCases.build(
        accession=own.accession.texts(),
        finding=own.finding,
        patient=[f"patient {name}" if name else f"study {study}" for name, study in names],
        truth=studies.truth[usable],
        flag=own.flag,
        score=own.score,
        weight=sample.weights[usable],
        **{at: strata(own, at) for at in FACTORS},
    )


def _places(patients: Coded, seed: int) -> Floats:
    """From 0 to 1, by the patient alone: nobody moves into the test when more labels come."""
    digests = (hashlib.sha256(f"{seed} {name}".encode()).digest() for name in patients.values)
    return np.array([int.from_bytes(at[:4], "big") / 2**32 for at in digests])[patients.codes]


def _unfair(sample: Sample) -> Iterator[str]:
    """Why its scored studies cannot speak for the rest."""
    studies = sample.studies
    if not len(studies):
        yield f"no study has a label that can be used. {_READ_MORE}"
    if not (sample.sizes[::2].any() or sample.by_truth):
        yield "every result is flagged, as if negative ones were not sent. Import those too."
    for flag, kind in enumerate(("unflagged", "flagged")):
        if sample.lacks(flag) and not sample.by_truth:
            yield f"no fair sample of the {kind} studies is labelled. {_READ_MORE}"
        unscored = np.isnan(studies.score[studies.flag == flag])
        if unscored.sum() > _MOST_UNSCORED * len(unscored):
            yield (
                f"{unscored.sum():,} of the {len(unscored):,} labelled {kind} studies have no "
                "score. Ask the vendor to send a score for every study."
            )


def _obstacles(finding: str, sample: Sample, parts: dict[str, ToolCases]) -> Iterator[str]:
    yield from _unfair(sample)
    own = {role: cases.of_finding(finding) for role, cases in parts.items()}
    for truth, kind in ((1, "with"), (0, "without")):
        held = {role: cases.patients_with(truth) for role, cases in own.items()}
        if any(held[role] < fewest for role, fewest in _FEWEST_PATIENTS.items()):
            yield (
                f"too few labels. {count(sum(held.values()), 'patient')} {kind} the finding gave "
                f"{join([f'{number} to {role} on' for role, number in held.items()])}, where "
                f"{join(list(map(str, _FEWEST_PATIENTS.values())))} are the least. {_READ_MORE}"
            )
    for flag, kind in enumerate(("unflagged", "flagged")):
        if sample.heaviest(flag) > 1 and not all((at.flag == flag).any() for at in own.values()):
            yield f"too few {kind} studies are labelled to share among the parts. {_READ_MORE}"
