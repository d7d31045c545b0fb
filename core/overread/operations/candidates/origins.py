"""Which repair a model's version came from, and whether anyone stands behind it."""

from dataclasses import dataclass

from overread.domain.candidates import Candidate
from overread.domain.errors import InputError
from overread.domain.tools import ModelVersion
from overread.operations.candidates.lineage import Lineage, is_same, stored_decisions
from overread.operations.candidates.standing import find_candidate, repair_summaries
from overread.store.workspace import Workspace


@dataclass(frozen=True)
class Origin:
    candidate: Candidate | None
    mark: str | None
    """Why it is not for use on patients."""


def model_to_export(workspace: Workspace, name: str) -> ModelVersion:
    """As `Tools.get`, which knows nothing of runs or of proposals."""
    named = [at for at in repair_summaries(workspace) if name in (at.run, at.candidate)]
    if workspace.tools.find(name) or not named:
        return workspace.tools.get(name)
    repair = named[0]
    if repair.holds_name:
        return workspace.tools.get(repair.candidate)
    lack = (
        "is no longer in the workspace" if repair.has_weights else "is a proposal, with no weights"
    )
    raise InputError(
        f"'{repair.candidate}' {lack}. `overread report {repair.run} --out X.pdf` writes its "
        "change record."
    )


def origin_of(workspace: Workspace, model: ModelVersion) -> Origin:
    lineage = Lineage.of(workspace, model.name, stored_decisions(workspace))
    made_by = lineage.maker(lineage.origin(model.version))
    if made_by and made_by.repair:
        candidate: Candidate | None = find_candidate(workspace, made_by.repair)
    else:
        candidate = _gated_as(workspace, model)
    if candidate and candidate.standing != "approved":
        status = candidate.standing_title if candidate.approval else "Not approved"
        return Origin(
            candidate, f"{status.upper()}: not for use on patients. {candidate.standing_text}"
        )
    if not candidate and lineage.is_withdrawn(model):
        return Origin(None, "ROLLED BACK: not for use on patients. This version was withdrawn.")
    return Origin(candidate, None)


def require_no_candidate(workspace: Workspace, model: ModelVersion) -> None:
    """A repair that beat a rejected candidate could be approved without meeting the original."""
    candidate = _gated_as(workspace, model)
    if candidate and candidate.standing != "removed":
        raise InputError(
            f"'{model.name}' is a candidate, and a repair is tested against the model in use. "
            f"Repair '{candidate.tool}' instead."
        )


def _gated_as(workspace: Workspace, model: ModelVersion) -> Candidate | None:
    for summary in repair_summaries(workspace):
        if summary.candidate == model.name:
            candidate = find_candidate(workspace, summary.run)
            if (gated := candidate.repair.candidate_model) and is_same(gated, model):
                return candidate
    return None
