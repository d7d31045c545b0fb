from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.errors import ApprovalRequired, Damaged
from overread.domain.record import Record
from overread.domain.settings import Settings
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.zip_destination import WriteZip
from overread.store.backing_up import write_backup
from overread.store.backup_file import BackupReader
from overread.store.files import sha256_of
from overread.store.health import find_problems
from overread.store.inventory import Inventory, inventory
from overread.store.migrations import shipped_migrations
from overread.store.restoring import check_alone, restore_backup, verify_backup
from overread.store.soundness import check_sound
from overread.store.workspace import Workspace

BACKUP_NOTES = (
    "A backup holds patient data (names, ids, accession numbers and file paths) and is not "
    "encrypted. Keep it as you would the studies.",
    "It does not hold the images, which stay in their own folders.",
    "It holds no private signing key. Earlier reports stay trusted after a restore, and a new "
    "workspace makes a key of its own.",
)


class BackedUp(Record):
    out: Path
    sha256: str
    holds: Inventory
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = BACKUP_NOTES

    def lines(self) -> Iterator[str]:
        yield f"Backed up {self.holds} to {self.out}\nSHA-256 {self.sha256}"
        yield from (f"Warning: {warning}" for warning in self.warnings)
        yield from self.notes


class Restore(Request):
    file: Annotated[UserPath, Argument("X.zip", positional=True)] = Field(
        description="a file written by `overread backup`"
    )


class Restored(Record):
    backed_up_at: str
    holds: Inventory
    replaced: Path | None
    """A workspace that holds what this one held; None if that was nothing."""
    warnings: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        yield f"Restored {self.holds}, as backed up on {self.backed_up_at[:10]}."
        if self.replaced:
            yield f"What it replaced is kept, as a workspace, in {self.replaced}"
        yield from (f"Warning: {warning}" for warning in self.warnings)


@operation("backup", in_history=True)
def back_up(context: Context, request: WriteZip) -> BackedUp:
    """Save the workspace as one file, which holds patient data but no private signing key."""
    request.check(context)
    holds, lacking = write_backup(context.workspace, request.out, context.job.report)
    return BackedUp(
        out=request.out,
        sha256=sha256_of(request.out),
        holds=holds,
        warnings=tuple(
            f"The stored {use} is missing or damaged, so this backup lacks it. Keep your older "
            "backups."
            for use in lacking
        ),
    )


@operation("restore", despite_damage=True, in_history=True)
def restore(context: Context, request: Restore) -> Restored:
    """Verify a backup and put it in place of the workspace's contents, which are kept aside."""
    workspace, report = context.workspace, context.job.report
    workspace.require_writable()
    with closing(BackupReader(request.file, len(shipped_migrations()))) as backup:
        check_alone(workspace)
        verify_backup(backup, workspace, report)
        # One turn, so that nothing is stored between this look and the replacing.
        with workspace.locks.turn():
            in_the_way = _holds_anything(workspace)
            if in_the_way and not context.approved:
                raise ApprovalRequired(
                    f"Your approval is needed for replacing the contents of {workspace.folder}, "
                    "which will be kept aside. Add --yes to give it."
                )
            replaced = restore_backup(backup, workspace, report, keep_old=in_the_way)
    workspace.log.write("restored", context.operation.name, context.run_id)
    return Restored(
        backed_up_at=backup.manifest.created_at,
        holds=inventory(workspace.database),
        replaced=replaced,
        warnings=tuple(problem.text for problem in find_problems(workspace)),
    )


def _holds_anything(workspace: Workspace) -> bool:
    try:
        workspace.require_readable()
        check_sound(workspace.database)
    except Damaged:
        return True
    is_new = inventory(workspace.database).is_empty and workspace.settings() == Settings()
    return not is_new or bool(workspace.runs.all())
