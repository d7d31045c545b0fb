"""Finding out whether a workspace's database still holds what was written to it."""

import sqlite3
import zlib

from overread.store.database import Database
from overread.store.runs import Runs

_JSON_COLUMNS = {
    "model_versions": "card",
    "datasets": "record",
    "cases": "record",
    "runs": "result",
    "reports": "record",
    "settings": "value",
    "tool_records": "record",
}


def check_sound(database: Database) -> None:
    """Raises Damaged. It reads the whole file, so it is not for every job."""
    try:
        fault = _first_fault(database)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise database.damaged("its tables cannot be read") from error
    if fault:
        raise database.damaged(fault)


def _first_fault(database: Database) -> str | None:
    if database.rows("PRAGMA integrity_check(1)")[0][0] != "ok":
        return "it fails SQLite's integrity check"
    if database.rows("PRAGMA foreign_key_check"):
        return "a record refers to one that is gone"
    for table, column in _JSON_COLUMNS.items():
        with database.connect() as connection:
            # Fetching the text also proves that it is UTF-8.
            rows = connection.execute(f"SELECT json_valid({column}), {column} FROM {table}")
            if not all(valid for valid, _ in rows):
                return f"a record in the table {table} cannot be read"
    with database.connect() as connection:
        for kind, crc32, content in connection.execute(
            "SELECT kind, crc32, content FROM tool_columns"
        ):
            if zlib.crc32(content) != crc32:
                return f"the {kind} of a tool are not as they were stored"
    if altered := Runs(database).altered():
        return f"run {altered[0]} is not as it was stored"
    return None
