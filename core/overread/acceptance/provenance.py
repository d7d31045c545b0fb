"""Whether the criteria were fixed before anybody saw how the tool did on these studies."""

import hashlib
from collections.abc import Sequence

import numpy as np

from overread.domain.acceptance import CriteriaOrigin, EarlierRun
from overread.domain.criteria import Criteria, Criterion
from overread.domain.record import Integers
from overread.domain.results import Labels
from overread.domain.wording import count, join, local_time

_MOST_QUOTED = 4


def fingerprint(labels: Labels) -> str:
    """The same for the same labels, in whatever order and format they were saved."""
    digest = hashlib.sha256()
    for finding in sorted(labels.finding.used()):
        for value in np.unique(labels.value).tolist():
            rows = labels.finding.equals(finding) & (labels.value == value)
            digest.update(repr((finding, value, sorted(labels.accession[rows].texts()))).encode())
    return digest.hexdigest()


def origin_of(
    stored: Criteria | None,
    given: Sequence[Criterion],
    earlier: Sequence[EarlierRun],
    first_runs: Integers,
) -> CriteriaOrigin:
    """`given` are the run's own criteria, where they are not the stored ones.

    `first_runs` has, for each study that was tested before, the position of its first run.
    """
    history = "This is the tool's first acceptance test."
    if earlier:
        history = (
            f"The tool has had {count(len(earlier), 'earlier acceptance test')}, which used "
            f"{len(first_runs):,} of these studies."
        )
    origin = CriteriaOrigin(
        timing="none",
        earlier_runs=len(earlier),
        studies_tested_before=len(first_runs),
        text=f"No criteria were set. {history}",
    )
    if given:
        unlike = [at for at, run in enumerate(earlier) if set(run.require) != set(given)]
        caveat = _seen_first(earlier, first_runs[np.isin(first_runs, unlike)])
        if stored:
            caveat = f"These are not the fixed criteria, which are: {_quoted(stored.require)}."
        text = f"The criteria were given with the labels, not fixed beforehand. {history}"
        return origin.model_copy(update={"timing": "with_labels", "text": text, "caveat": caveat})
    if stored is None:
        return origin
    before = [at for at, run in enumerate(earlier) if run.criteria_in_force < stored.version]
    caveat = _seen_first(earlier, first_runs[np.isin(first_runs, before)])
    when = "after some" if caveat else "before any"
    return origin.model_copy(
        update={
            "timing": "afterwards" if caveat else "beforehand",
            "version": stored.version,
            "set_at": stored.set_at,
            "note": stored.note,
            "caveat": caveat,
            "text": f"The criteria (version {stored.version}) were fixed on "
            f"{local_time(stored.set_at)}, {when} of these studies were tested. {history}",
        }
    )


def _seen_first(earlier: Sequence[EarlierRun], first_runs: Integers) -> str:
    if not len(first_runs):
        return ""
    run = earlier[int(np.bincount(first_runs).argmax())]
    then = "had no criteria"
    if run.require:
        then = f"required {_quoted(run.require)} (verdict: {run.verdict})"
    return (
        f"The criteria were set after the result on {len(first_runs):,} of these studies was "
        f"known, so they may have been chosen to fit it. The earlier test {then}."
    )


def _quoted(require: Sequence[Criterion]) -> str:
    rest = require[_MOST_QUOTED:]
    return join([*map(str, require[:_MOST_QUOTED]), *[f"{len(rest)} more"] * bool(rest)])
