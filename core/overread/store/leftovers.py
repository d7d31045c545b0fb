"""Clearing up after a job that has ended, or after a copy of the program that was killed."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from overread.domain.runs import Interruption
from overread.store.blob_uses import blob_uses
from overread.store.blobs import Blobs
from overread.store.database import Database
from overread.store.files import remove_draft, scratch_folder
from overread.store.job_notes import noted
from overread.store.locks import Locks
from overread.store.runs import Runs
from overread.store.soundness import check_sound


@dataclass(frozen=True)
class Leftovers:
    """Only what a job noted is ever removed: never a file merely because no record names it."""

    locks: Locks
    database: Database
    blobs: Blobs
    keys_folder: Path

    def after_job(self, notes: Path, *, succeeded: bool) -> None:
        try:
            unwanted = noted(notes, "spare blob") + ([] if succeeded else noted(notes, "new blob"))
            if unwanted:
                with self.locks.turn():
                    self._discard(unwanted, notes)
                    # Within the turn, or two jobs that end together would each spare the blob.
                    notes.unlink()
        finally:
            notes.unlink(missing_ok=True)

    def after_kills(self) -> Iterator[Interruption]:
        """Notes that cannot be acted on now, as on a full disk, are left for the next start."""
        with self.locks.turn():
            others = self.locks.others()
            killed = [copy for copy, running in others.items() if not running]
            orphaned = [notes for copy in killed for notes in self.locks.notes_of(copy)]
            # Drafts first: that needs no database, and gives room to write to it.
            for scratch in filter(None, map(scratch_folder, killed)):
                remove_draft(scratch)
            for notes in orphaned:
                for draft in noted(notes, "draft"):
                    remove_draft(Path(draft))
            if not any(others.values()):
                # A worker makes the key, and takes no notes.
                for folder in self.keys_folder.glob(".draft-*"):
                    shutil.rmtree(folder, ignore_errors=True)
            for notes in orphaned:
                self._discard(noted(notes, "new blob", "spare blob"), notes)
                for job in map(Interruption.model_validate_json, noted(notes, "job")):
                    if Runs(self.database).add_interruption(job):
                        yield job
                notes.unlink()

    def _discard(self, blobs: list[str], own_notes: Path) -> None:
        unused = self.blobs.all().intersection(blobs)
        # Notes before records: a job drops its notes only once its record is stored.
        for notes in self.locks.notes_of():
            if notes != own_notes:
                unused -= set(noted(notes, "new blob", "spare blob"))
        if unused:
            # A damaged database may have lost the record that uses one.
            check_sound(self.database)
            for sha256 in unused - {use.sha256 for use in blob_uses(self.database)}:
                self.blobs.path(sha256).unlink(missing_ok=True)
