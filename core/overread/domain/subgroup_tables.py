from overread.domain.sections import Section
from overread.domain.subgroups import Subgroups


def subgroup_sections(subgroups: Subgroups, label: str | None = None) -> list[Section]:
    """For one finding of the card, or for all."""
    return []
