"""A mapping of fields to columns in the making: what the user says, then what was said before."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from overread.domain.errors import InputError
from overread.domain.imports import FIELD_TITLES, RESULT_FIELDS, ImportKind, Layout, Question
from overread.domain.wording import join
from overread.tables.table import Table
from overread_models.card import name_key


@dataclass
class Guess:
    table: Table
    mapping: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def free(self) -> list[str]:
        taken = {*self.mapping.values(), *self.ignored}
        return [column for column in self.table.columns if column not in taken]

    def one_of(self, name: str, columns: list[str]) -> str:
        cells = self.table.cells
        if any(cells[column] != cells[columns[0]] for column in columns[1:]):
            raise Question(
                f"{quoted(columns)} of {self.table.name} could each be the {title(name)}. Choose "
                f'one, as in --map "{name}={columns[0]}".'
            )
        return columns[0]


def title(name: str) -> str:
    kind, _, finding = name.partition(":")
    return FIELD_TITLES[kind].lower() + (f" for {finding}" if finding else "")


def quoted(columns: Sequence[str]) -> str:
    return join([f"'{column}'" for column in columns])


def given_mapping(texts: Sequence[str], kind: ImportKind) -> dict[str, str]:
    """From the texts of --map."""
    fields = [name for name in FIELD_TITLES if kind == "results" or name not in RESULT_FIELDS]
    by_key = {name_key(name): name for name in fields} | {"date": "study_date"}
    mapping: dict[str, str] = {}
    for text in texts:
        left, _, column = (part.strip() for part in text.partition("="))
        start, _, finding = (part.strip() for part in left.partition(":"))
        name = by_key.get(name_key(start))
        if not (name and column) or (finding and name not in ("flag", "score")):
            wide = ", flag:FINDING, score:FINDING" * (kind == "results")
            raise InputError(
                f"--map '{text}' cannot be read. Write FIELD=COLUMN, where FIELD is one of "
                f"{', '.join(fields)}{wide}. To leave a column out, use --ignore COLUMN."
            )
        name += f":{finding}" * bool(finding)
        if mapping.setdefault(name, column) != column:
            raise Question(f"Two columns are given as the {title(name)}. Choose one.")
    return mapping


def start_guess(table: Table, given: Layout, remembered: Sequence[Layout]) -> Guess:
    """`remembered` is newest first."""
    present = {name_key(column) or column: column for column in table.columns}

    def find(column: str) -> str | None:
        return present.get(name_key(column) or column)

    if absent := [at for at in (*given.mapping.values(), *given.ignored) if not find(at)]:
        raise Question(
            f"{table.name} has no column named '{absent[0]}'. It has {quoted(table.columns[:40])}."
        )
    guess = Guess(table, {name: find(column) or "" for name, column in given.mapping.items()})
    guess.ignored = [find(column) or "" for column in given.ignored]
    for layout in remembered:
        # Columns of results from tables of two shapes must not be mixed.
        shapes = {":" in name for name in guess.mapping if is_outcome(name)}
        free = guess.free
        for name, column in layout.mapping.items():
            fits = not is_outcome(name) or shapes <= {":" in name}
            if fits and name not in guess.mapping and find(column) in free:
                guess.mapping[name] = find(column) or ""
        guess.ignored += [at for at in map(find, layout.ignored) if at and at in guess.free]
    return guess


def is_outcome(name: str) -> bool:
    return name.partition(":")[0] in ("finding", "flag", "score")
