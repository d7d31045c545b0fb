"""Two audits' stored scores, lined up study by study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from overread.comparison.matching import answers, one_reference
from overread.domain.audit_run import Audit
from overread.domain.comparison import PairedCalls, SharedFinding
from overread.domain.errors import InputError
from overread.domain.plan import Condition
from overread.domain.record import Floats, Integers
from overread.domain.wording import count
from overread.operations.selection import Selection
from overread.operations.studies import group_studies
from overread.store.score_files import unpack_scores
from overread.store.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Paired:
    findings: tuple[PairedCalls, ...]
    patients: Integers
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Stored:
    rows: dict[tuple[str, str], int]
    """The position of each study, by its key and its patient."""
    scores: Floats
    truth: Integers


def pair_audits(
    workspace: Workspace,
    selection: Selection,
    audits: tuple[Audit, Audit],
    conditions: Sequence[Condition],
    shared: Sequence[SharedFinding],
) -> Paired:
    first, second = (_stored(workspace, selection, each, conditions) for each in audits)
    both = [study for study in first.rows if study in second.rows]
    if not both:
        raise InputError(
            "No study could be scored by both models. Their audits say which files each left out."
        )
    notes, findings = [], []
    if lost := len(first.rows | second.rows) - len(both):
        notes.append(f"Only one model could score {count(lost, 'study')}; these are left out.")
    ours, theirs = ([side.rows[study] for study in both] for side in (first, second))
    one = audits[0].model.card, first.scores[:, ours], first.truth[ours]
    other = audits[1].model.card, second.scores[:, theirs], second.truth[theirs]
    for each in shared:
        calls_a, truth_a = answers(*one, each.a, opposite=each.opposite == "a")
        calls_b, truth_b = answers(*other, each.b, opposite=each.opposite == "b")
        truth, conflicts = one_reference(truth_a, truth_b)
        if conflicts:
            notes.append(
                f"The two cards find opposite labels for {each.label} in "
                f"{count(conflicts, 'study')}, which count as unlabelled. Check the label table."
            )
        findings.append(PairedCalls(each.label, truth, calls_a, calls_b))
    patients = np.unique([patient for _, patient in both], return_inverse=True)[1]
    return Paired(tuple(findings), patients, tuple(notes))


def _stored(
    workspace: Workspace, selection: Selection, audit: Audit, conditions: Sequence[Condition]
) -> _Stored:
    """A hash does not name a study, since two studies may hold the same image."""
    scores, truth = unpack_scores(workspace.blobs.read(audit.provenance.scores_sha256))
    images = selection.without({each.file for each in audit.data.unreadable}).cases
    per_image = audit.data.per_image
    cases = [images[members[0]] for members in group_studies(images, per_image=per_image)]
    if tuple(case.image.sha256 for case in cases) != scores.images:
        raise InputError(
            f"The studies of '{audit.data.name}' changed during the comparison. Run it again."
        )
    values = np.stack([scores.under(condition) for condition in conditions])
    # An unscored study would pass for one that was not flagged.
    assert np.isfinite(values).all()
    keys = [(case.file if per_image else case.study, case.patient) for case in cases]
    return _Stored({key: row for row, key in enumerate(keys)}, values, truth)
