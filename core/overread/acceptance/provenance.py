"""Whether the criteria were fixed before anybody saw how the tool did on these labels."""

import hashlib
from collections.abc import Sequence

import numpy as np

from overread.domain.acceptance import CriteriaOrigin, EarlierRun
from overread.domain.criteria import Criteria
from overread.domain.results import Labels
from overread.domain.wording import count, local_time


def fingerprint(labels: Labels) -> str:
    """The same for the same labels, in whatever order and format they were saved."""
    digest = hashlib.sha256()
    for finding in sorted(labels.finding.used()):
        for value in np.unique(labels.value).tolist():
            rows = labels.finding.equals(finding) & (labels.value == value)
            digest.update(repr((finding, value, sorted(labels.accession[rows].texts()))).encode())
    return digest.hexdigest()


def origin_of(
    stored: Criteria | None, given: bool, earlier: Sequence[EarlierRun], labels: str
) -> CriteriaOrigin:
    """`given`: the run has criteria of its own, which are not the stored ones."""
    same = [run for run in earlier if run.fingerprint == labels]
    history = "This is the tool's first acceptance run."
    if earlier:
        runs = count(len(earlier), "earlier acceptance run")
        history = f"The tool has had {runs}, {len(same):,} on these labels."
    origin = CriteriaOrigin(
        timing="with_labels" if given else "none",
        earlier_runs=len(earlier),
        earlier_runs_on_these_labels=len(same),
        text=f"No criteria were set. {history}",
    )
    if given:
        unused = f" They replace the fixed criteria, version {stored.version}." if stored else ""
        text = f"The criteria were given with the labels, not fixed beforehand.{unused} {history}"
        return origin.model_copy(update={"text": text})
    if stored is None:
        return origin
    late = any(run.criteria_in_force < stored.version for run in same)
    if not late and (before := sum(run.criteria_in_force < stored.version for run in earlier)):
        history += f" The criteria were fixed after {count(before, 'run')} on other labels."
    text = (
        f"The criteria (version {stored.version}) were fixed on {local_time(stored.set_at)}, "
        f"{'after' if late else 'before'} these labels were first used for acceptance. {history}"
    )
    fixed = {"version": stored.version, "set_at": stored.set_at, "text": text}
    return origin.model_copy(update={**fixed, "timing": "afterwards" if late else "beforehand"})
