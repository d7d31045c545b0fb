"""Storing a profile together with what changed in it."""

from overread.domain.inventory import Profile
from overread.domain.register import Change, changes
from overread.domain.runs import now
from overread.store.tool_files import ToolFile

_KIND = "profile_change"


def history(file: ToolFile) -> tuple[Change, ...]:
    """Oldest first."""
    return tuple(file.records(_KIND, Change))


def save_profile(file: ToolFile, profile: Profile) -> tuple[Change, ...]:
    """The way to store a profile: thresholds and stop rules must never change unrecorded."""
    made = tuple(changes(file.profile(), profile, now()))
    for number, change in enumerate(made, len(history(file)) + 1):
        file.put(_KIND, change, key=str(number))
    file.put("profile", profile)
    return made
