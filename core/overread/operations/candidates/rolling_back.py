"""Making a model's earlier weights and card current again, as a new version."""

from overread.domain.audit_run import AuditedModel
from overread.domain.candidates import Decision
from overread.domain.errors import InputError
from overread.domain.tools import ModelVersion
from overread.operations.candidates import deciding
from overread.operations.candidates.lineage import ROLL_BACK, Lineage, is_same, stored_decisions
from overread.operations.candidates.requests import Decided, RollBack
from overread.operations.candidates.standing import repair_summaries
from overread.operations.operation import Context, operation
from overread.store.decisions import Ruling
from overread.store.workspace import Workspace


@operation(ROLL_BACK, recorded=True)
def roll_back(context: Context, request: RollBack) -> Decided:
    """Withdraw a model's current version, and restore an earlier one. Nothing is deleted."""
    workspace = context.workspace
    seen = _versions(workspace, request)
    deciding.require_whole(workspace, seen[1])

    def rule(moment: str) -> Ruling:
        if _versions(workspace, request) != seen:
            raise InputError(f"'{request.name}' has just got another version. Look at it again.")
        current, earlier = seen
        version = deciding.next_version(current, earlier, moment)
        decision = Decision(
            run=context.run_id,
            kind="rollback",
            tool=current.name,
            decided_at=moment,
            by=request.by,
            note=request.note,
            previous=AuditedModel.of(current),
            current=AuditedModel.of(version),
            restored=earlier.version,
            event=deciding.event_id(context),
        )
        text = f"Rolled back from version {current.version} to version {earlier.version}"
        return deciding.ruling(decision, text, version)

    return Decided(**dict(deciding.decide(context, rule)), advice=(deciding.ONLY_THIS_COPY,))


def _versions(workspace: Workspace, request: RollBack) -> tuple[ModelVersion, ModelVersion]:
    """The current one, and the one to restore."""
    name = request.name
    lineage = Lineage.of(workspace, name, stored_decisions(workspace))
    if not lineage.versions:
        raise _no_such_model(workspace, name)
    current = lineage.versions[-1]
    earlier = workspace.tools.get(f"{name}@{request.to}") if request.to else lineage.fallback()
    if earlier is None:
        raise InputError(
            f"'{name}' has no earlier version to go back to. {_remedy(workspace, current)}"
        )
    if is_same(earlier, current):
        raise InputError(
            f"The weights and card of version {earlier.version} are already the current ones of "
            f"'{name}'. Give another version."
        )
    return current, earlier


def _remedy(workspace: Workspace, current: ModelVersion) -> str:
    for repair in repair_summaries(workspace):
        if repair.holds_name and repair.candidate == current.name:
            return f"It is a candidate; name the model that it repairs, '{repair.tool}'."
    if current.version == 1:
        return "It has only ever had one."
    return "To bring back one that was withdrawn, name it with --to VERSION."


def _no_such_model(workspace: Workspace, name: str) -> InputError:
    if workspace.tool_files.find(name):
        return InputError(
            f"Overread holds no weights for '{name}', so it has no version to restore. Ask its "
            "vendor to undo the change, and log the day with `overread event add`."
        )
    model = workspace.tools.get(name)
    return InputError(f"Give the model's own name, '{model.name}', with --to {model.version}.")
