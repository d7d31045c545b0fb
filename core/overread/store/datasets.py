import sqlite3
from collections.abc import Iterable

from overread.domain.cases import Case, Dataset
from overread.domain.errors import InputError
from overread.store.database import Database
from overread.store.names import unknown_name


class Datasets:
    """An index of the user's folders. The images stay where they are."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Dataset]:
        rows = self._database.rows("SELECT record FROM datasets ORDER BY name")
        return [Dataset.model_validate_json(row["record"]) for row in rows]

    def find(self, name: str) -> Dataset | None:
        rows = self._database.rows("SELECT record FROM datasets WHERE name = ?", name)
        return Dataset.model_validate_json(rows[0]["record"]) if rows else None

    def get(self, name: str) -> Dataset:
        if dataset := self.find(name):
            return dataset
        raise unknown_name("data set", name, [each.name for each in self.all()], "data add")

    def cases(self, name: str) -> list[Case]:
        rows = self._database.rows(
            "SELECT cases.record FROM cases JOIN datasets ON dataset_id = datasets.id "
            "WHERE name = ? ORDER BY position",
            name,
        )
        return [Case.model_validate_json(row["record"]) for row in rows]

    def add(self, dataset: Dataset, cases: Iterable[Case]) -> None:
        with self._database.transaction() as connection:
            try:
                key = connection.execute(
                    "INSERT INTO datasets (name, record) VALUES (?, ?)",
                    (dataset.name, dataset.model_dump_json()),
                ).lastrowid
            except sqlite3.IntegrityError as error:
                raise InputError(f"There is already a data set named '{dataset.name}'.") from error
            connection.executemany(
                "INSERT INTO cases VALUES (?, ?, ?)",
                ((key, position, case.model_dump_json()) for position, case in enumerate(cases)),
            )

    def update(self, dataset: Dataset) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE datasets SET record = ? WHERE name = ?",
                (dataset.model_dump_json(), dataset.name),
            )

    def remove(self, name: str) -> None:
        self.get(name)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM datasets WHERE name = ?", (name,))
