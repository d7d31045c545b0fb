"""Tables that a spreadsheet opens rightly, and in which it finds no formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from overread.domain.record import Record
from overread.domain.wording import inert


def rows_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([inert(at) if isinstance(at, str) else at for at in row] for row in rows)
    # Without the mark, Excel reads the file in the computer's own code page.
    return text.getvalue().encode("utf-8-sig")


def records_csv(kind: type[Record], records: Iterable[Record]) -> bytes:
    """A row for each. What is nested gets a column of its own, as `change.low`."""
    rows = [_flat(record.model_dump(mode="json")) for record in records]
    header = list(dict.fromkeys(name for row in rows for name in row)) or list(kind.model_fields)
    header = [at for at in header if not any(other.startswith(f"{at}.") for other in header)]
    return rows_csv(header, (map(row.get, header) for row in rows))


def _flat(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            flat[prefix + name] = "; ".join(map(str, value))
        else:
            flat[prefix + name] = value
    return flat
