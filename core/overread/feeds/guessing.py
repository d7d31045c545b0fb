"""Which column holds which field, by its name and what it holds."""

from collections.abc import Sequence

from overread.domain.imports import RESULT_FIELDS, ImportKind, Question
from overread.feeds.column_names import NAMES, column_key, heading, words_of
from overread.feeds.finding_columns import guess_outcomes
from overread.feeds.mapping import Guess, quoted, title
from overread.feeds.spellings import is_patient_class
from overread.feeds.standing import MARKS
from overread.feeds.words import SILENT, content_of, sample, status_meaning, unanswered
from overread.tables.date_spellings import certain_date, possible_dates, without_time
from overread_models.card import name_key

# A wrong choice of one of these changes the counts, so it is never left open.
_DECISIVE = ("accession", "study_date", "status", "version", "finding")
_ANATOMY = frozenset({"left", "right", "bilateral", "lobe", "apex", "rul", "rll", "lul", "lll"})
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
        return _holds_statuses(guess, column)
    if name in MARKS:
        return content_of(texts) == "flags"
    if name == "threshold":
        return content_of(texts) == "numbers"
    if (
        name in ("site", "patient_class")
        and column_key(column.lower()) in NAMES["patient_class"][-1]
    ):
        # A location is that of the patient, of the lesion or of the hospital.
        cells = sample(texts)
        are_classes = 2 * sum(map(is_patient_class, cells)) > len(cells)
        is_anatomy = any(words_of(text) & _ANATOMY for text in set(cells))
        return are_classes if name == "patient_class" else not (are_classes or is_anatomy)
    return True


def _holds_statuses(guess: Guess, column: str) -> bool:
    """If it were passed over, a failure that it tells of would count as a negative."""
    texts = guess.table.cells[column]
    cells = sample(texts)
    strange = [text for text in cells if status_meaning(text, column) is None]
    if 2 * len(strange) <= len(cells):
        return True
    if any(unanswered(text) not in (None, SILENT) for text in set(texts)):
        raise Question(
            f"'{column}' of {guess.table.name} tells of failures, but '{strange[0][:40]}' in it is "
            "not a known status. Write 'final' for a study that was analysed, or leave the column "
            "out with --ignore."
        )
    guess.warnings.append(
        f"'{column}' is not used, as '{strange[0][:40]}' is not a known status. If it marks "
        "studies that failed, write 'failed' for them and 'final' for the rest."
    )
    return False


def _names_only_normals(texts: Sequence[str]) -> bool:
    """Most studies may say "No finding", which is also a way to write a flag."""
    return any(heading(text).role == "bare" and content_of([text]) == "words" for text in {*texts})


def _holds_dates(texts: Sequence[str]) -> bool:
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
