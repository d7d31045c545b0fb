"""How large a table may be. Each limit is far above real use."""

from overread.domain.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_LINES = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARACTERS = 131_072
"""The csv module's own limit, which can only be changed for the whole process."""


def check_limit(name: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"{name} is over the limit of {limit:,} {unit}. Remove what is not needed, or split it."
        )
