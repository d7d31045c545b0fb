"""Writing a backup of a workspace that may be in use."""

from collections.abc import Callable
from pathlib import Path

from overread.domain.errors import Damaged, InputError
from overread.domain.runs import now
from overread.domain.version import __version__
from overread.store.backup_file import (
    BACKUP_FORMAT,
    MANIFEST_NAME,
    Manifest,
    add_member,
    new_archive,
)
from overread.store.blob_uses import BlobUse, blob_uses
from overread.store.database import Database
from overread.store.files import draft_of, replacing, sha256_of
from overread.store.inventory import Inventory, inventory
from overread.store.job_notes import note
from overread.store.migrations import format_version
from overread.store.soundness import check_sound
from overread.store.workspace import DATABASE_NAME, Workspace


def write_backup(
    workspace: Workspace, out: Path, report: Callable[[str, float | None], None]
) -> tuple[Inventory, list[BlobUse]]:
    """What the backup holds, and the blobs that it lacks because they are missing or damaged."""
    report("Copying the database", None)
    # A model that is removed meanwhile then keeps its weights until this job ends.
    note("spare blob", *(at.sha256 for at in blob_uses(workspace.database) if at.kind == "model"))
    # Beside the backup, since the workspace's own disk may be full or read-only.
    with draft_of(out) as snapshot:
        snapshot.touch(mode=0o600)
        workspace.database.copy_to(snapshot)
        database = Database(snapshot)
        try:
            check_sound(database)
        except Damaged as error:
            raise workspace.database.damaged("no backup was made of it") from error
        uses = blob_uses(database)
        whole = set()
        for done, sha256 in enumerate(used := sorted({use.sha256 for use in uses})):
            report("Checking the stored files", done / len(used))
            if workspace.blobs.is_whole(sha256):
                whole.add(sha256)
        files = {
            DATABASE_NAME: snapshot,
            **{f"blobs/{sha256}": workspace.blobs.path(sha256) for sha256 in sorted(whole)},
            **_public_certificates(workspace.keys_folder),
        }
        held, lacking = inventory(database), [use for use in uses if use.sha256 not in whole]
        # A nightly job with a mistyped workspace, say, would otherwise wipe out the good backup.
        if out.exists() and (lacking or held.is_empty):
            why = f"lacks the stored {lacking[0]}" if lacking else "is empty"
            raise InputError(
                f"The workspace {workspace.folder} {why}, so {out} was not replaced. Check that "
                "it is the right workspace, and give another file name."
            )
        _write(out, files, format_version(database), report)
        return held, lacking


def _public_certificates(keys: Path) -> dict[str, Path]:
    """By these, earlier reports stay trusted. The private key is never among them."""
    roots = (*keys.glob("*.pem"), *keys.glob("workstation/root.pem"))
    return {
        f"keys/restored-{sha256_of(path)[:16]}.pem": path
        for path in roots
        if path.is_file() and b"PRIVATE KEY" not in path.read_bytes()
    }


def _write(
    out: Path,
    files: dict[str, Path],
    workspace_format: int,
    report: Callable[[str, float | None], None],
) -> None:
    total, done = sum(path.stat().st_size for path in files.values()), 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        report("Writing the backup", done / total)

    with replacing(out, private=True) as stream, new_archive(stream) as archive:
        manifest = Manifest(
            kind="overread backup",
            backup_format=BACKUP_FORMAT,
            workspace_format=workspace_format,
            version=__version__,
            created_at=now(),
            files={name: add_member(archive, name, path, advance) for name, path in files.items()},
        )
        archive.writestr(MANIFEST_NAME, manifest.model_dump_json(indent=1))
