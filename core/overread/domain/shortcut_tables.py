from overread.domain.sections import Section
from overread.domain.shortcuts import Shortcuts


def shortcut_sections(shortcuts: Shortcuts, label: str | None = None) -> list[Section]:
    """For one finding of the card, or for all."""
    return []
