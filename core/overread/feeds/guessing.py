"""Which column holds which field, by its name and what it holds."""

from collections.abc import Sequence

from overread.domain.imports import RESULT_FIELDS, ImportKind, Question
from overread.feeds.column_names import NAMES, column_key, heading, words_of
from overread.feeds.finding_columns import guess_outcomes
from overread.feeds.mapping import Guess, quoted, title
from overread.feeds.words import content_of, sample, status_meaning
from overread.tables.date_spellings import certain_date, possible_dates, without_time
from overread_models.card import name_key

# A wrong choice of one of these changes the counts, so it is never left open.
_DECISIVE = ("accession", "study_date", "status", "version", "finding")
_OTHER_DATES = frozenset({"birth", "dob", "born", "death", "export", "exported", "import"})


def complete(guess: Guess, kind: ImportKind, findings: Sequence[str], *, has_limit: bool) -> None:
    """Maps what is not yet mapped. `has_limit` says that the tool has a threshold."""
    for name in NAMES:
        if name not in guess.mapping and (kind == "results" or name not in RESULT_FIELDS):
            _by_name(guess, name, kind)
    if "accession" not in guess.mapping:
        raise Question(
            f"No column of {guess.table.name} is known to identify the study. Name it with "
            f"--map accession=COLUMN. It has {quoted(guess.table.columns[:40])}."
        )
    if "study_date" not in guess.mapping:
        _any_date(guess)
    if kind == "results":
        guess_outcomes(guess, findings, has_limit=has_limit)


def _by_name(guess: Guess, name: str, kind: ImportKind) -> None:
    tiers = [
        [column for column in guess.free if column_key(column.lower()) in tier]
        for tier in NAMES[name]
    ]
    tiers = [[at for at in tier if _suits(guess, name, at, kind)] for tier in tiers]
    best, *others = [tier for tier in tiers if tier] or [[]]
    if not best:
        return
    passed_over = [column for tier in others for column in tier]
    if exact := [column for column in best if name_key(column) == name_key(name)]:
        best, passed_over = exact, [at for at in best + passed_over if at not in exact]
    try:
        guess.mapping[name] = guess.one_of(name, best)
    except Question as question:
        if name in _DECISIVE:
            raise
        guess.warnings.append(f"No {title(name)} is taken. {question}")
        return
    if passed_over:
        guess.warnings.append(
            f"The {title(name)} is taken from '{best[0]}', not from {quoted(passed_over)}. "
            f"Change that with --map {name}=COLUMN."
        )


def _suits(guess: Guess, name: str, column: str, kind: ImportKind) -> bool:
    texts = guess.table.cells[column]
    if not any(texts):
        return False
    if name == "finding":
        return content_of(texts) in ("words", "nothing") or _names_only_normals(texts)
    if name == "issued":
        return _holds_dates(texts)
    if name == "status" and kind == "results":
        cells = sample(texts)
        return 2 * sum(status_meaning(text, column) is not None for text in cells) >= len(cells)
    return True


def _names_only_normals(texts: list[str]) -> bool:
    """Most studies may say "No finding", which is also a way to write a flag."""
    return any(heading(text).role == "bare" and content_of([text]) == "words" for text in {*texts})


def _holds_dates(texts: list[str]) -> bool:
    days = [without_time(text) for text in sample(texts)[:50]]
    return 2 * sum(bool(certain_date(at) or possible_dates(at)[1]) for at in days) > len(days)


def _any_date(guess: Guess) -> None:
    """Results taken for undated would be missing from the chart."""
    columns = [
        column
        for column in guess.free
        if not words_of(column) & _OTHER_DATES
        and _holds_dates(texts := guess.table.cells[column])
        and (words_of(column) & {"date", "dt", "time"} or content_of(texts) == "words")
    ]
    if not columns and "issued" in guess.mapping:
        columns = [guess.mapping["issued"]]
    if columns:
        guess.mapping["study_date"] = guess.one_of("study_date", columns)
        guess.warnings.append(
            f"No column is named as the study's date, so '{columns[0]}' is taken for it. Change "
            "that with --map study_date=COLUMN."
        )
