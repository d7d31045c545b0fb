"""From a table with its columns mapped to a row for each study and finding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from overread.domain.columns import Coded
from overread.domain.errors import InputError
from overread.domain.imports import ImportKind, Question
from overread.domain.record import Booleans, Integers
from overread.domain.results import ONLY_FINDING
from overread.domain.wording import count, join
from overread.feeds.entries import Entries
from overread.feeds.listed import (
    MOST_FINDINGS,
    Part,
    denies_a_finding,
    follow_the_finding,
    listed_parts,
    names_nothing,
    names_only_flags,
    read_list,
    scored_as_normal,
    without_phrases,
)
from overread.feeds.outcomes import Outcomes, read_outcomes, read_words, uniform
from overread.feeds.sheet import Sheet, recoded
from overread.feeds.sparing import narrowed, spread
from overread.feeds.spellings import finding_key, one_spelling
from overread.feeds.standing import read_standing, with_marks
from overread.feeds.studies import study_columns
from overread.feeds.study_parts import speaking_for_study
from overread.feeds.words import SILENT, Meaning, exam_meaning
from overread.tables.table import Column

_MOST_RESULTS = 20_000_000


@dataclass(frozen=True, eq=False)
class Feed:
    rows: Entries
    origins: Integers
    """For each, the position in the table of the row that it came from."""


def read_feed(sheet: Sheet, kind: ImportKind, findings: Sequence[str], named: str | None) -> Feed:
    """`findings` are the tool's. `named` is the user's name for that of a feed which names none."""
    studies = study_columns(sheet)
    accession = studies["accession"]
    assert isinstance(accession, Coded)
    if kind == "exams":
        parts = _exams(sheet)
    else:
        parts = _results(sheet, accession, [named] if named else findings)
        if named and [finding_key(name) for name, _, _ in parts] != [finding_key(named)]:
            raise InputError(f"{sheet.table.name} names its own findings. Leave --finding out.")
    if len(parts) > MOST_FINDINGS or sum(len(rows) for _, rows, _ in parts) > _MOST_RESULTS:
        raise _too_many(sheet)
    origins = np.concatenate([rows for _, rows, _ in parts])
    codes = np.repeat(np.arange(len(parts), dtype=np.int32), [len(at) for _, at, _ in parts])
    order = np.argsort(origins, kind="stable")
    order = order[~sheet.refused.rows[origins[order]]]
    origins, finding = origins[order], Coded(codes[order], [name for name, _, _ in parts])
    outcomes = Outcomes.joined([outcomes for _, _, outcomes in parts])[order]
    del parts, order, codes
    rows = Entries.build(
        finding=narrowed(finding),
        **{name: spread(column, origins) for name, column in studies.items()},
        **outcomes.columns(),
        # Blanks that take no memory.
        threshold=np.broadcast_to(np.nan, len(origins)),
        replaced_by=np.zeros(len(origins), np.int32),
    )
    if kind == "results" and not (speaks := speaking_for_study(sheet, rows, origins)).all():
        return Feed(rows[speaks], origins[speaks])
    return Feed(rows, origins)


def _too_many(sheet: Sheet) -> Question:
    return Question(
        f"{sheet.table.name} would give over {MOST_FINDINGS} findings or {_MOST_RESULTS:,} "
        "results. Check which column is taken for the finding, or split the table."
    )


def _exams(sheet: Sheet) -> list[Part]:
    said = uniform(Meaning(), len(sheet))
    if column := sheet.column("status"):
        name = column.name
        said = read_words(sheet, column, lambda text: exam_meaning(text, name), "a status")
    said = with_marks(sheet, said)
    is_done = (said.status != SILENT.status) | (said.stage != SILENT.stage)
    if waiting := int((~is_done).sum()):
        sheet.warnings.append(f"Left out, as booked but not done: {count(waiting, 'exam')}.")
    return [("", np.flatnonzero(is_done), said[is_done])]


def _results(sheet: Sheet, accession: Coded, findings: Sequence[str]) -> list[Part]:
    stated, everything = read_standing(sheet), np.arange(len(sheet), dtype=np.int32)
    if wide := _wide_findings(sheet):
        return [(name, everything, read_outcomes(sheet, f":{name}", stated)) for name in wide]
    column = sheet.column("finding")
    if column and not (sheet.column("flag") or sheet.column("score")):
        column, findings = without_phrases(column, findings)
        return listed_parts(sheet, column, read_list(sheet, column, stated), accession, findings)
    said = read_outcomes(sheet, "", stated)
    if column is None:
        return [(_only(sheet, findings), everything, said)]
    if denies_a_finding(column):
        column, findings = without_phrases(column, findings)
    names = recoded(column.texts, lambda text: "" if names_nothing(text) else text)
    unnamed = names.equals("")
    normal = scored_as_normal(sheet, column, said)
    # Beside a study's other rows, "Normal" is one class of several, and its score is no finding's.
    is_class = normal & np.isin(accession.codes, accession.codes[~unnamed])
    is_list = (normal & ~is_class).any()
    if is_list or any("|" in name for name in names.values) or names_only_flags(names, said):
        if not sheet.column("flag"):
            score, said = said.score, read_list(sheet, column, stated)
            if is_list and follow_the_finding(names, score, normal):
                said = replace(said, score=score)
            else:
                sheet.warnings.append(
                    f"Scores are not used, as '{column.name}' lists the findings."
                )
        _refuse_unnamed(sheet, column, np.flatnonzero(unnamed & (said.flag == 1)))
        return listed_parts(sheet, column, said, accession, findings)
    names = one_spelling(names, findings, finding_key)
    return _long(sheet, column, names, said, findings, unnamed & ~is_class)


def _wide_findings(sheet: Sheet) -> list[str]:
    """Also gives a finding's flag and score one spelling."""
    spelt: dict[str, str] = {}
    mapping = {}
    for name, column in sheet.layout.mapping.items():
        kind, colon, finding = name.partition(":")
        finding = finding and spelt.setdefault(finding_key(finding), finding)
        mapping[kind + colon + finding] = column
    sheet.settle(mapping=mapping)
    return list(spelt.values())


def _only(sheet: Sheet, findings: Sequence[str]) -> str:
    if len(findings) == 1:
        return findings[0]
    if findings:
        sheet.warnings.append(
            f"{sheet.table.name} names no finding, and the tool has {join(list(findings))}. Its "
            f"results are kept under '{ONLY_FINDING}'. To name one, use --finding."
        )
    return ONLY_FINDING


def _refuse_unnamed(sheet: Sheet, column: Column, rows: Integers) -> None:
    sheet.refused.add(rows, lambda row: f"it names no finding under '{column.name}'")


def _long(
    sheet: Sheet,
    column: Column,
    names: Coded,
    said: Outcomes,
    known: Sequence[str],
    unnamed: Booleans,
) -> list[Part]:
    """A row that is `unnamed`, such as a failure, speaks of the whole study."""
    own = [name for name in names.used() if name]
    if len(own) > MOST_FINDINGS:
        raise _too_many(sheet)
    findings = list(dict.fromkeys([*own, *known] if unnamed.any() else own)) or [ONLY_FINDING]
    if len(findings) > 1:
        is_claim = (said.flag == 1) | ((said.flag != 0) & np.isfinite(said.score))
        _refuse_unnamed(sheet, column, np.flatnonzero(unnamed & is_claim))
    parts = [(name, np.flatnonzero(names.equals(name) | unnamed)) for name in findings]
    return [(name, rows, said[rows]) for name, rows in parts]
