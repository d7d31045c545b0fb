"""Tables that name only the findings that were seen, as in "Effusion|Nodule" or "No finding"."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from overread.domain.columns import Coded
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.results import ANALYSED, ONLY_FINDING
from overread.domain.wording import join
from overread.feeds.entries import PRELIMINARY
from overread.feeds.outcomes import Outcomes, read_words, under
from overread.feeds.sheet import Sheet
from overread.feeds.spellings import finding_key
from overread.feeds.words import Meaning, flag_meaning
from overread.tables.table import Column
from overread_models.card import means_no_finding

Part = tuple[str, Integers, Outcomes]
"""A finding, positions in the table, and what those rows say of it."""
_SEPARATOR = re.compile(r"\s*[|;,\n]\s*")
_DENIED_OR_DOUBTED = re.compile(
    r"\?|\b(no|not|without|negative|absent|possible|excluded)\b", re.IGNORECASE
)
_AFFIRMED = re.compile(
    r"(?:suspected |positive for )?(.+?)(?: detected| suspected| present| found| positive)?", re.I
)
_DENIED = re.compile(
    r"(?:no|negative for) (.+?)(?: detected| suspected| found| seen)?"
    r"|(.+?) (?:not detected|not found|negative|absent)",
    re.IGNORECASE,
)
MOST_FINDINGS = 300


def names_nothing(text: str) -> bool:
    meaning = flag_meaning(text)
    return meaning is not None or (means_no_finding(text) and " " not in text)


def cell_meaning(text: str) -> Meaning | None:
    """None for a sentence such as "possible nodule", which is neither a yes nor a no."""
    if text.casefold() == "none":
        return Meaning(flag=0)
    if meaning := flag_meaning(text):
        return None if meaning.flag == 1 else meaning
    return None if _DENIED_OR_DOUBTED.search(text) else Meaning(flag=1)


def denies_a_finding(column: Column) -> bool:
    return any(_DENIED.fullmatch(text) and not flag_meaning(text) for text in set(column.texts))


def without_phrases(column: Column, known: Sequence[str]) -> tuple[Column, Sequence[str]]:
    """Where all are of one finding, "ICH detected" is "ICH", and "No ICH" is a negative."""
    plain, names = {}, list(known)
    for text in (
        text for text in dict.fromkeys(column.texts) if cell_meaning(text) != Meaning(flag=0)
    ):
        if flag_meaning(text):
            continue
        if denied := _DENIED.fullmatch(text):
            plain[text] = "no"
            names.append(denied[1] or denied[2])
        elif cell_meaning(text) and (affirmed := _AFFIRMED.fullmatch(text)):
            plain[text] = affirmed[1]
            names.insert(len(known), affirmed[1])
    if len(set(map(finding_key, names))) != 1 or _SEPARATOR.search(names[0]):
        return column, known
    return replace(column, texts=[plain.get(text, text) for text in column.texts]), names[:1]


def names_only_flags(names: Coded, said: Outcomes) -> bool:
    """Several findings are named where the flag is 1, and none where it is 0."""
    unnamed = names.equals("")
    negative = said.flag == 0
    several = len(set(map(finding_key, names.values)) - {""}) > 1
    return several and bool((unnamed & negative).any() and not (~unnamed & negative).any())


def scored_as_normal(sheet: Sheet, column: Column, said: Outcomes) -> Booleans:
    """The rows with a score and no flag, whose finding is "Normal" or the like."""
    cells = Coded.of(column.texts)
    is_normal = np.array([cell_meaning(text) == Meaning(flag=0) for text in cells.values])
    return np.asarray(is_normal[cells.codes] & np.isfinite(said.score) & (not sheet.column("flag")))


def follow_the_finding(names: Coded, score: Floats, normal: Booleans) -> bool:
    """Otherwise the scores may say how sure the tool is of its answer, even of "Normal"."""
    named = score[~names.equals("") & np.isfinite(score)]
    is_one = len(set(map(finding_key, names.values)) - {""}) == 1
    return is_one and bool(len(named) and score[normal].max() < named.min())


def read_list(sheet: Sheet, column: Column, stated: Outcomes) -> Outcomes:
    return under(stated, read_words(sheet, column, cell_meaning, "a list of findings"))


def listed_parts(
    sheet: Sheet, column: Column, said: Outcomes, accession: Coded, known: Sequence[str]
) -> list[Part]:
    """A study that was analysed is negative for each finding that is not listed."""
    cells = Coded.of(column.texts)
    lists = [
        [] if cell_meaning(text) != Meaning(flag=1) else list(filter(None, _SEPARATOR.split(text)))
        for text in cells.values
    ]
    keys = [set(map(finding_key, names)) for names in lists]
    findings: dict[str, str] = {}
    for name in (*known, *(name for names in lists for name in names)):
        findings.setdefault(finding_key(name), name)
    one_a_row = max(map(len, lists)) < 2
    names_some = np.array(list(map(bool, lists)))[cells.codes] & (said.flag == 1)
    # Without a sign that the lists are whole, silence must not overturn a stored flag.
    is_doubtful = one_a_row and not (said.flag == 0).any()
    parts: list[Part] = []
    for key, name in list((findings or {"": ONLY_FINDING}).items())[: MOST_FINDINGS + 1]:
        listed = np.array([key in each for each in keys])[cells.codes]
        implied = ~listed & names_some
        outcomes = replace(
            said,
            flag=np.where(implied, 0, said.flag).astype(np.int8),
            stage=np.where(implied & is_doubtful, PRELIMINARY, said.stage).astype(np.int8),
            score=said.score
            if len(findings) < 2
            else np.where(listed & one_a_row, said.score, np.nan),
        )
        needless = _covered(accession, listed, implied) if one_a_row else np.zeros(len(said), bool)
        rows = np.flatnonzero(~needless)
        parts.append((name, rows, outcomes[rows]))
    if len(findings) > 1 and (said.status == ANALYSED).any():
        sheet.warnings.append(
            f"'{column.name}' is read as the findings that were flagged. An analysed study counts "
            f"as negative for those of {join(list(findings.values())[:20])} that it does not list."
        )
    return parts


def _covered(accession: Coded, listed: Booleans, implied: Booleans) -> Booleans:
    """Where a study has a row for each of its findings, one row does not deny the next."""
    needed = np.flatnonzero(implied & ~np.isin(accession.codes, accession.codes[listed]))
    covered = implied.copy()
    covered[needed[np.unique(accession.codes[needed], return_index=True)[1]]] = False
    return covered
