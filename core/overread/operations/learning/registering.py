"""Keeping a model that was made here, with a memory of whom it learnt from."""

import re
from collections.abc import Sequence
from pathlib import Path

from overread.domain.errors import InputError
from overread.domain.runs import now
from overread.domain.tools import Learnt, ModelVersion
from overread.jobs.model_orders import ProveModel
from overread.operations.learning.cohort import Cohort
from overread.operations.learning.marks import marks_in
from overread.operations.model_subjects import model_hash
from overread.operations.operation import Context
from overread.store.workspace import Workspace
from overread_models.card import ModelCard


def require_free_name(workspace: Workspace, name: str) -> None:
    if re.search(r"@\d+$", name):
        raise InputError(
            f"'{name}' would be taken for a version of another model. Choose a name that does not "
            "end in @ and a number."
        )
    if workspace.tool_files.find(name):
        raise InputError(f"There is already a model or tool named '{name}'. Choose another name.")


def staged(context: Context, name: str, weights: Path, card: ModelCard) -> ModelVersion:
    """Proved and ready to be scored, but not yet listed. It goes if the job fails."""
    context.job.report("Checking the model")
    blobs, sha256 = context.workspace.blobs, model_hash(weights)
    proven = context.workers.ask(ProveModel(weights, card), context.job)
    blobs.put_file(weights, sha256)
    return ModelVersion(
        name=name,
        version=1,
        sha256=sha256,
        card=proven.card,
        library=proven.library,
        parameters=proven.parameters,
        added_at=now(),
        weights=blobs.path(sha256),
    )


def keep(
    context: Context,
    model: ModelVersion,
    learnt_from: Sequence[Cohort],
    ancestor: ModelVersion | None = None,
) -> ModelVersion:
    """Lists a staged model."""
    tools = context.workspace.tools
    require_free_name(context.workspace, model.name)
    before = tools.learnt(ancestor) if ancestor else Learnt()
    learnt = Learnt(
        fit=before.fit | marks_in(at for at in learnt_from if at.part.role == "fit"),
        select=before.select | marks_in(at for at in learnt_from if at.part.role == "select"),
    )
    return tools.add(
        model.name, model.sha256, model.card, model.library, model.parameters, learnt=learnt
    )
