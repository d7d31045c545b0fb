"""From described images to a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from overread.domain.cases import Case
from overread.domain.drift import DRIFT_CAVEAT, Difference, DriftVerdict, Example, Features
from overread.domain.record import Booleans, Floats
from overread.domain.wording import count, join
from overread.drift.differences import (
    FALSE_ALARMS,
    compare_appearance,
    compare_measure,
    compare_oddness,
    judged,
)
from overread.drift.distances import Distances, standardised
from overread.drift.measures import Measure
from overread.drift.sides import Sides

_FEWEST_DEALS = 1999
_PATIENTS_TO_SEE_A_CHANGE = 50
_UNUSUAL_SHOWN, _TYPICAL_SHOWN, _CHANGES_NAMED = 12, 4, 3


@dataclass(frozen=True)
class Comparison:
    verdict: DriftVerdict
    headline: str
    summary: str
    differences: list[Difference]
    unusual: list[Example]
    typical: list[Example]


def compare(
    cases: Sequence[Case],
    current: Booleans,
    features: Mapping[Features, Sequence[Floats]],
    measures: Sequence[Measure],
    seed: int,
) -> Comparison:
    """Each kind of `features` is groups of columns, with a row for each case."""
    # Enough that the least possible p-value survives the correction.
    deals = max(_FEWEST_DEALS, round(6 * len(measures) / FALSE_ALARMS))
    sides = Sides([case.patient for case in cases], current, seed, deals)
    tests, by_kind = [], []
    for kind, groups in features.items():
        distances = Distances(standardised(groups), sides)
        far = distances.to_reference()
        tests += [
            compare_appearance(kind, distances, sides),
            compare_oddness(kind, distances, far, sides),
        ]
        by_kind.append(far / (np.median(far[~current]) or far.mean() or 1.0))
    differences = judged([*tests, *(compare_measure(measure, sides) for measure in measures)])
    fewest = min(sides.count_patients(side) for side in (current, ~current))
    return Comparison(
        *_verdict(differences, fewest), differences, *_examples(cases, current, np.array(by_kind))
    )


def _examples(
    cases: Sequence[Case], current: Booleans, far: Floats
) -> tuple[list[Example], list[Example]]:
    """The unusual and the typical. `far` is kinds of features x cases."""

    def example(at: int) -> Example:
        own = far[far[:, at].argmax()]
        return Example(
            file=cases[at].file,
            pseudonym=cases[at].pseudonym,
            distance=own[at],
            beyond=(own[~current] < own[at]).mean(),
        )

    # The kinds take turns, since their distances are not on one scale.
    in_turn = np.flatnonzero(current)[np.argsort(-far[:, current], kind="stable")].T.ravel()
    unusual = [example(at) for at in list(dict.fromkeys(map(int, in_turn)))[:_UNUSUAL_SHOWN]]
    one_a_patient: dict[str, int] = {}
    for at in np.argsort(np.abs(far - 1).max(axis=0), kind="stable"):
        if not current[at]:
            one_a_patient.setdefault(cases[at].patient, at)
    return (
        sorted(unusual, key=lambda at: -at.distance),
        [example(at) for at in list(one_a_patient.values())[:_TYPICAL_SHOWN]],
    )


def changes_text(changed: Sequence[Difference]) -> str:
    named = [f"{at.title.lower()} ({at.size})" for at in changed[:_CHANGES_NAMED]]
    rest = len(changed) - len(named)
    return join([*named, count(rest, "other measure")] if rest else named)


def _verdict(differences: list[Difference], patients: int) -> tuple[DriftVerdict, str, str]:
    changed = [at for at in differences if at.outcome == "changed"]
    tested = sum(at.outcome != "not_estimable" for at in differences)
    if changed:
        inputs = any(at.aspect != "scores" for at in changed)
        headline = f"The {'inputs' if inputs else 'scores'} have changed"
        return "changed", headline, f"What changed: {changes_text(changed)}. {DRIFT_CAVEAT}"
    if not tested or patients < _PATIENTS_TO_SEE_A_CHANGE:
        why = (
            f"With only {count(patients, 'patient')} on one side, even a moderate change could go "
            "unseen. Choose a longer period, or add images."
            if patients < _PATIENTS_TO_SEE_A_CHANGE
            else "No measure could be tested."
        )
        return "inconclusive", "Too few images to tell", f"{why} {DRIFT_CAVEAT}"
    slight = sum(at.outcome == "negligible" for at in differences)
    untested = len(differences) - tested
    summary = (
        f"{count(tested, 'measure')} tested"
        + (f", of which {slight} moved too little to matter" if slight else "")
        + (f"; {untested} could not be" if untested else "")
    )
    return "not_shown", "No change in the inputs was shown", f"{summary}. {DRIFT_CAVEAT}"
