"""A repair's change record as it stands now, with the command that would repeat a run."""

import re
import shlex

from overread.domain.candidates import Candidate
from overread.domain.exports import ChangeRecord
from overread.domain.runs import now
from overread.store.workspace import Workspace

_NAMED_WEIGHTS = re.compile(r"scratch|hub|timm/[\w.-]+")
_OF_THE_REPORT = ("report", "signing_key", "key_label", "workstation_key", "no_images")


def change_record(workspace: Workspace, candidate: Candidate) -> ChangeRecord:
    repair, pinned = candidate.repair, {}
    if repair.original:
        # The bare name would come to mean a later version.
        pinned["model"] = f"{repair.original.name}@{repair.original.version}"
    command = repeating(workspace, "repair", repair.run, **pinned)
    return ChangeRecord(written_at=now(), candidate=candidate, command=command)


def repeating(workspace: Workspace, operation: str, run: str, **pinned: str) -> str:
    words = ["overread", operation]
    for name, value in (workspace.runs.request(run) | pinned | {"name": "NEW_NAME"}).items():
        if name in _OF_THE_REPORT or value in (None, "") or value is False:
            continue
        for each in value if isinstance(value, list) else [value]:
            words.append(f"--{name.replace('_', '-')}")
            words += [_shown(name, str(each))] * (each is not True)
    return shlex.join(words)


def _shown(option: str, value: str) -> str:
    """Never a path, which may name a patient."""
    is_file = option == "labels" or (option == "weights" and not _NAMED_WEIGHTS.fullmatch(value))
    return "FILE" if is_file else value
