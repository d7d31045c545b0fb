"""Scores already computed, so that a stopped audit resumes and a new metric costs nothing."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from overread.domain.errors import InputError
from overread.domain.record import Floats
from overread.store.database import Database

MAX_SCORES = 2_000_000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS scores (
    recipe TEXT NOT NULL, image TEXT NOT NULL, device TEXT NOT NULL, scores BLOB NOT NULL,
    UNIQUE (recipe, image)
)
"""


class ScoreCache:
    """A recipe is a hash of all that decides a score apart from the image."""

    def __init__(self, path: Path, limit: int = MAX_SCORES) -> None:
        self._database = Database(path)
        self._limit = limit

    def get(self, recipe: str) -> dict[str, tuple[Floats, str]]:
        """By image: its scores, and the device that computed them."""
        if not self._database.path.exists():
            return {}
        try:
            with self._database.connect() as connection:
                connection.execute(_SCHEMA)
                rows = connection.execute(
                    "SELECT image, scores, device FROM scores WHERE recipe = ?", (recipe,)
                ).fetchall()
        except InputError as error:
            raise InputError(f"{error} This file is only a cache, and may be deleted.") from error
        return {image: (np.frombuffer(raw, "<f8"), device) for image, raw, device in rows}

    def put(self, entries: Iterable[tuple[str, str, str, Floats]]) -> None:
        """Each entry is a recipe, an image, a device and the scores. The oldest make room."""
        self._database.path.parent.mkdir(exist_ok=True)
        with self._database.transaction() as connection:
            connection.execute(_SCHEMA)
            connection.executemany(
                "INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?)",
                ((*key, scores.astype("<f8").tobytes()) for *key, scores in entries),
            )
            connection.execute(
                "DELETE FROM scores WHERE rowid <= (SELECT max(rowid) FROM scores) - ?",
                (self._limit,),
            )
