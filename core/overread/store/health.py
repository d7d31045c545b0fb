"""All that is wrong with a workspace."""

import os
import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from overread.domain.errors import InputError
from overread.store.blob_uses import blob_uses
from overread.store.database import RESTORE_ADVICE
from overread.store.soundness import check_sound
from overread.store.workspace import Workspace

_LITTLE_SPACE = 100_000_000

ProblemKind = Literal[
    "unwritable", "little space", "database", "history", "stored file", "source folder"
]


class Problem(NamedTuple):
    kind: ProblemKind
    """All that a support bundle is told."""
    text: str


def free_bytes(workspace: Workspace) -> int:
    return shutil.disk_usage(workspace.folder).free if workspace.folder.is_dir() else 0


def find_problems(workspace: Workspace) -> Iterator[Problem]:
    if reason := workspace.why_unwritable():
        yield Problem("unwritable", f"Nothing can be stored in the workspace: {reason}.")
    elif (free := free_bytes(workspace)) < _LITTLE_SPACE:
        yield Problem("little space", f"Only {free / 1e6:.0f} MB are free. Free some space.")
    try:
        workspace.require_readable()
        check_sound(workspace.database)
    except InputError as error:
        yield Problem("database", str(error))
        return
    if faults := workspace.history.check().faults:
        advice = "Keep this workspace as it is, and compare it with a backup."
        yield Problem("history", f"The history was altered: {'; '.join(faults)}. {advice}")
    for use in blob_uses(workspace.database):
        if not workspace.blobs.is_whole(use.sha256):
            remedy = "Add the model again." if use.kind == "model" else RESTORE_ADVICE
            yield Problem("stored file", f"Missing or damaged: the stored {use}. {remedy}")
    for dataset in workspace.datasets.all():
        # Unlike Path.exists, this takes a folder that may not be entered for one that is gone.
        if not os.path.exists(dataset.folder):  # noqa: PTH110
            text = f"The folder of the data set '{dataset.name}' cannot be found."
            yield Problem("source folder", text)
