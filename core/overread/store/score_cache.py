"""Scores already computed, so that a stopped audit resumes and a new metric costs nothing."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from overread.domain.errors import Damaged, InputError
from overread.domain.record import Floats
from overread.store.database import Database

MAX_SCORES = 2_000_000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS scores (
    recipe TEXT NOT NULL, image TEXT NOT NULL, device TEXT NOT NULL, scores BLOB NOT NULL,
    checksum INTEGER NOT NULL, UNIQUE (recipe, image)
)
"""
_SELECT = "SELECT image, device, CAST(scores AS BLOB), checksum FROM scores WHERE recipe = ?"
_DAMAGE = (Damaged, sqlite3.DatabaseError, UnicodeDecodeError)


class ScoreCache:
    """A recipe is a hash of all that decides a score apart from the image.

    SQLite does not notice a changed value, so each row has a checksum. At any sign of damage the
    whole cache is dropped, and its scores are computed again.
    """

    def __init__(
        self, path: Path, limit: int = MAX_SCORES, on_damage: Callable[[], None] = lambda: None
    ) -> None:
        self._database = Database(path)
        self._limit = limit
        self._on_damage = on_damage

    def get(self, recipe: str) -> dict[str, tuple[Floats, str]]:
        """By image: its scores, and the device that computed them."""
        if not self._database.path.exists():
            return {}
        try:
            with self._database.connect() as connection:
                connection.execute(_SCHEMA)
                rows = connection.execute(_SELECT, (recipe,)).fetchall()
            if all(_checksum(recipe, *row[:3]) == row[3] for row in rows):
                return {at: (np.frombuffer(raw, "<f8"), device) for at, device, raw, _ in rows}
        except _DAMAGE:
            pass
        self._drop()
        return {}

    def put(self, entries: Iterable[tuple[str, str, str, Floats]]) -> None:
        """Each entry is a recipe, an image, a device and the scores. The oldest make room."""
        rows = []
        for recipe, image, device, scores in entries:
            raw = scores.astype("<f8").tobytes()
            rows.append((recipe, image, device, raw, _checksum(recipe, image, device, raw)))
        self._database.path.parent.mkdir(exist_ok=True)
        try:
            self._insert(rows)
        except _DAMAGE:
            self._drop()
            self._insert(rows)

    def _insert(self, rows: list[tuple[str, str, str, bytes, int]]) -> None:
        with self._database.transaction() as connection:
            connection.execute(_SCHEMA)
            connection.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?)", rows)
            connection.execute(
                "DELETE FROM scores WHERE rowid <= (SELECT max(rowid) FROM scores) - ?",
                (self._limit,),
            )

    def _drop(self) -> None:
        try:
            for path in (self._database.journal, self._database.path):
                path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"{self._database.path} is damaged, and cannot be removed: {error.strerror}. "
                "It is only a cache: close Overread and delete it."
            ) from error
        self._on_damage()


def _checksum(recipe: str, image: str, device: str, raw: bytes | None) -> int:
    return zlib.crc32(raw or b"", zlib.crc32(ascii((recipe, image, device)).encode()))
