"""Which of a tool's studies each row of a label table names."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from overread.domain.errors import InputError
from overread.tables.identifiers import as_number, lost_digits
from overread.tables.paths import FileFinder, plain_path
from overread.tables.table import Column, Table
from overread.tables.vocabulary import JOIN_COLUMNS, WEAK_JOIN_COLUMNS, is_join_column, is_missing
from overread_models.card import name_key

_OTHER_KEYS = frozenset(
    {"study", "exam", "examid", "case", "caseid", "studyaccession", "orderid", "ordernumber"}
)
_AS_TEXT = "Export the table again with that column as text, leading zeros included."


@dataclass(frozen=True)
class StudyKeys:
    column: str
    studies: list[str]
    """For each row: as the results spell it, or as the table does where they lack it."""
    matched: list[bool]
    refused: dict[int, str]
    """By position. A reason never quotes an identifier."""


def is_study_column(column: str) -> bool:
    return is_join_column(column) or name_key(column[:100]) in _OTHER_KEYS


def study_keys(table: Table, known: Sequence[str]) -> StudyKeys:
    """By the column that names the most of the `known` studies."""
    attempts = [_keys(table.column(name), known) for name in _candidates(table)]
    strong = [at for at in attempts if not _is_weak(at.column) and any(at.matched)]
    best = max(strong or attempts, key=lambda at: sum(at.matched))
    if not any(best.matched):
        raise _no_match(table, best, known)
    for other in strong:
        if other is not best:
            _refuse_contradictions(best, other)
    return best


def _is_weak(column: str) -> bool:
    return name_key(column) in WEAK_JOIN_COLUMNS | _OTHER_KEYS


def _candidates(table: Table) -> list[str]:
    columns = list(filter(is_study_column, table.columns))
    # Beside a real key, "id" is a row number, which numbered studies would match by accident.
    return [column for column in columns if name_key(column) != "id"] or columns


def _keys(column: Column, known: Sequence[str]) -> StudyKeys:
    found = _spellings(column, known)
    studies, matched, refused = [], [], {}
    for position, text in enumerate(column.texts):
        names = found.get(text, ())
        studies.append(names[0] if names else text)
        matched.append(len(names) == 1)
        if len(names) > 1:
            refused[position] = f"'{column.name}' could mean more than one of the tool's studies."
        elif lost_digits(text):
            refused[position] = f"A spreadsheet has rounded '{column.name}'. {_AS_TEXT}"
        elif not names and is_missing(text):
            refused[position] = f"'{column.name}' is blank, so the row names no study."
    keys = StudyKeys(column.name, studies, matched, refused)
    _refuse_numbers(keys, column, known)
    for position in refused:
        matched[position] = False
    return keys


def _spellings(column: Column, known: Sequence[str]) -> dict[str, list[str]]:
    """For each text, the studies that it could name."""
    texts, exact = set(column.texts) - {""}, set(known)
    found = {text: [text] for text in texts & exact}
    if not (rest := texts - exact):
        return found
    folded = defaultdict(list)
    wanted = {text.casefold() for text in rest}
    for study in known:
        if study.casefold() in wanted:
            folded[study.casefold()].append(study)
    found |= {text: folded[text.casefold()] for text in rest if text.casefold() in folded}
    is_file = name_key(column.name) in JOIN_COLUMNS["file"] - WEAK_JOIN_COLUMNS
    if is_file and 2 * len(found) < len(texts):
        finder = FileFinder(list(known))
        by_path = {text: files for text in texts - found.keys() if (files := finder.find(text))}
        # train/1.png and test/1.png both end in 1.png, but are not the same study.
        paths = {(plain_path(text), files[0]) for text, files in (found | by_path).items()}
        claims = Counter(file for _, file in paths)
        found |= {text: files * claims[files[0]] for text, files in by_path.items()}
    return found


def _refuse_numbers(keys: StudyKeys, column: Column, known: Sequence[str]) -> None:
    """123 may have been 00123, whether or not the tool also has a study 123."""
    named = set(keys.studies)
    waiting = {as_number(at) for at in known if at[:1].isdigit() and at not in named} - {None}
    if not waiting:
        return
    numbers = list(map(as_number, column.texts))
    # One value that a spreadsheet would have changed shows that none touched the column.
    untouched = any(
        number not in (text, None) and is_matched
        for text, number, is_matched in zip(column.texts, numbers, keys.matched, strict=True)
    )
    for position, number in enumerate(numbers):
        if number in waiting and not (untouched and keys.matched[position]):
            keys.refused[position] = (
                f"'{column.name}' differs from one of the tool's studies only as a spreadsheet "
                f"changes numbers, such as by leading zeros. {_AS_TEXT}"
            )


def _refuse_contradictions(best: StudyKeys, other: StudyKeys) -> None:
    for position, (one, two) in enumerate(zip(best.studies, other.studies, strict=True)):
        if one != two and best.matched[position] and other.matched[position]:
            best.refused[position] = (
                f"'{best.column}' and '{other.column}' name different studies. Correct one."
            )


def _no_match(table: Table, keys: StudyKeys, known: Sequence[str]) -> InputError:
    if 2 * len(keys.refused) > len(keys.studies):
        position, reason = min(keys.refused.items())
        return InputError(
            f"No row of {table.name} can be used. Line {table.lines[position]}: {reason}"
        )
    example = f", but the tool's first study is '{known[0][:40]}'" if known else ""
    return InputError(
        f"No row of {table.name} matches a study of the tool. Its column '{keys.column}' starts "
        f"with '{keys.studies[0][:40]}'{example}. Check that the table belongs to this tool."
    )
