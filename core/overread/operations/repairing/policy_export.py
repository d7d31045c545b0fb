"""An audit's or a repair's augmentation policy, as code for the model's author."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain import repair_tables, wording
from overread.domain.audit_run import AuditedModel
from overread.domain.errors import InputError
from overread.domain.policy import Policy
from overread.domain.repair import Repair
from overread.domain.sections import section_lines
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.repair.policy import policy_from_audit
from overread.repair.policy_code import policy_code
from overread.repair.policy_header import NO_SHIFTS, is_unedited_export
from overread.store.files import check_destination, write_whole
from overread.store.runs import Runs

# Far more than a policy of every shift, so that a large stranger is not read whole.
_LARGEST_EXPORT = 2**20


class ExportPolicy(Request):
    run: Annotated[str, Argument("RUN", positional=True)] = Field(
        description="the run id of an audit or a repair"
    )
    allow_shift: Annotated[tuple[str, ...], Argument("NAME")] = Field(
        (), description="let the policy hold this shift, though it changes clinical meaning"
    )
    out: Annotated[UserPath | None, Argument("policy.py")] = Field(
        None, description="write the code to this file (default: print it)"
    )


class ExportedPolicy(Policy):
    notes: tuple[str, ...]
    code: str
    out: Path | None

    def lines(self) -> Iterator[str]:
        yield from section_lines(repair_tables.policy_shifts(self)) if self.shifts else [NO_SHIFTS]
        yield from section_lines(repair_tables.left_out(self))
        yield ""
        yield from (f"Note: {note}" for note in self.notes)
        yield f"Code: {self.out}" if self.out else self.code.rstrip()


@operation("policy")
def export_policy(context: Context, request: ExportPolicy) -> ExportedPolicy:
    """Write the augmentations that follow from an audit as runnable torchvision code."""
    if request.out:
        _check_free(request.out)
    policy, model, origin = _policy_of(context.workspace.runs, request)
    code = policy_code(policy, model.card, f"{wording.model_title(model)}, {origin}")
    if request.out:
        write_whole(request.out, code.encode())
    held = {entry.shift for entry in policy.shifts}
    notes = tuple(
        f"{name} was allowed, but the audit saw no failure under it, so it is not in the policy."
        for name in dict.fromkeys(request.allow_shift)
        if name not in held
    )
    return ExportedPolicy(**dict(policy), notes=notes, code=code, out=request.out)


def _policy_of(runs: Runs, request: ExportPolicy) -> tuple[Policy, AuditedModel, str]:
    kind = next((run.operation for run in runs.all() if run.id == request.run), None)
    if kind == "audit":
        audit = runs.audit(request.run)
        policy = policy_from_audit(audit, request.allow_shift)
        return policy, audit.model, f"audited on {audit.data.name}"
    if kind != "repair":
        raise InputError(
            f"There is no audit or repair '{request.run}'. `overread list` gives them."
        )
    repair = runs.result(request.run, "repair", Repair)
    if repair.policy is None or repair.original is None:
        raise InputError(
            f"Repair {request.run} was not made from an audit, so it has no policy. Give the run "
            "id of an audit."
        )
    if request.allow_shift:
        raise InputError(
            "A repair's policy is exported as it was used. To allow another shift, give the run "
            f"id of its audit, {repair.policy.audit}."
        )
    return repair.policy, repair.original, f"repaired in run {repair.run}"


def _check_free(out: Path) -> None:
    check_destination(out, ".py")
    if (out.exists() or out.is_symlink()) and not _is_ours(out):
        raise InputError(
            f"{out} is already there, and Overread did not write it or it was edited since. "
            "Give another file name."
        )


def _is_ours(file: Path) -> bool:
    try:
        small = file.is_file() and file.stat().st_size <= _LARGEST_EXPORT
        return small and is_unedited_export(file.read_text(encoding="utf-8"))
    except (OSError, UnicodeDecodeError):
        return False
