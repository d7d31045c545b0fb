"""Finding the columns that hold the tool's flags and scores, and never a reader's labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from overread.feeds.column_names import heading, is_a_finding
from overread.feeds.finding_doubts import check_outcomes, note_other_findings, refuse_slots
from overread.feeds.mapping import Guess, quoted
from overread.feeds.spellings import finding_key
from overread.feeds.words import as_number, content_of, flag_meaning, is_verdict, sample
from overread_models.card import means_no_finding, name_key


@dataclass(frozen=True)
class _Candidate:
    column: str
    kind: str
    """"flag" or "score"."""
    finding: str
    is_bare: bool
    """Its name is only a finding's, so it may as well be the ground truth."""
    is_known: bool


def guess_outcomes(guess: Guess, findings: Sequence[str], *, has_limit: bool) -> None:
    known = set(map(finding_key, findings))
    _finding_by_content(guess, known)
    refuse_slots(guess)
    found = [at for column in guess.free if (at := _candidate(guess, column, known))]
    general = [at for at in found if not at.finding]
    named = [at for at in found if at.finding and not at.is_bare]
    bare = [at for at in found if at.is_bare]
    is_wide = any(":" in name for name in guess.mapping)
    is_settled = bool(guess.mapping.keys() & {"flag", "score"})
    names = {finding_key(at.finding) for at in named}
    is_long = "finding" in guess.mapping
    if is_wide or not (is_settled or (general and is_long)):
        is_wide |= len(names) > 1 or any(at.is_known or not (general or is_long) for at in named)
        is_wide |= bool(bare) and not (general or is_long)
        # Ground truth is never graded, so these are the tool's.
        is_wide |= sum(at.is_known and at.kind == "score" for at in bare) > 1 and not is_long
    if is_wide:
        _map_wide(guess, named, bare, general if len(names) == 1 else [], has_limit=has_limit)
    else:
        lacking = {"flag", "score"} - {at.kind for at in general}
        helping = [at for at in named if at.kind in lacking and len(names) == 1]
        _map_each(guess, general + helping, named=False)
        _verdicts_as_flags(guess)
        note_other_findings(guess)
    check_outcomes(guess, [at.column for at in found])


def _verdicts_as_flags(guess: Guess) -> None:
    """A status may say "positive" or "negative", and so may an outcome."""
    columns = [guess.mapping["status"]] if "status" in guess.mapping else []
    if not guess.mapping.keys() & {"flag", "score"}:
        columns += [at for at in guess.free if name_key(at) == "outcome"]
    for column in columns:
        cells = sample(guess.table.cells[column])
        if "flag" not in guess.mapping and 2 * sum(map(is_verdict, cells)) > len(cells):
            guess.mapping["flag"] = column
            if column == guess.mapping.get("status"):
                del guess.mapping["status"]


def _finding_by_content(guess: Guess, known: set[str]) -> None:
    """A column named "Result" or "Label" may hold the names of findings."""
    if "finding" in guess.mapping:
        return
    accessions = guess.table.cells[guess.mapping["accession"]]
    columns = []
    for column in guess.free:
        texts, said = guess.table.cells[column], heading(column)
        # As ground truth, a label would have one row for each study.
        is_label = name_key(column) in ("label", "class") and len({*accessions}) < len(accessions)
        if is_label or (said.role in ("flag", "either") and not said.finding):
            cells = {text for text in sample(texts) if flag_meaning(text) is None}
            names = [text for text in cells if is_a_finding(text) or finding_key(text) in known]
            if 2 * len(names) > len(cells):
                columns.append(column)
    if columns:
        guess.mapping["finding"] = guess.one_of("finding", columns)


def _candidate(guess: Guess, column: str, known: set[str]) -> _Candidate | None:
    said, texts = heading(column), guess.table.cells[column]
    content = content_of(texts)
    if name_key(column) in ("finding", "findings", "abnormality") and content != "words":
        kind = "score" if content == "numbers" else "flag"
        return _Candidate(column, kind, "", False, False) if any(texts) else None
    is_listed = finding_key(column) in known
    finding = column if is_listed else said.finding
    is_known = finding_key(finding) in known or is_a_finding(finding)
    if said.role in ("truth", "other") and not is_listed:
        return None
    if said.role == "bare" or is_listed:
        if content in ("words", "nothing") and not (is_known and content == "nothing"):
            return None
        if not is_known and content == "numbers" and not _are_shares(texts):
            return None
    elif content == "words" and name_key(column) not in ("flag", "score"):
        return None
    if means_no_finding(finding) or means_no_finding(column):
        return None
    is_score = content == "numbers" or (said.role == "score" and not _are_answers(texts))
    is_score &= name_key(column) != "flag"
    is_bare = said.role == "bare" or is_listed
    return _Candidate(column, "score" if is_score else "flag", finding, is_bare, is_known)


def _are_shares(texts: Sequence[str]) -> bool:
    return all(0 <= (as_number(text) or 0) <= 1 for text in sample(texts))


def _are_answers(texts: Sequence[str]) -> bool:
    return content_of(texts) == "flags" and all(as_number(text) is None for text in sample(texts))


def _map_wide(
    guess: Guess,
    named: list[_Candidate],
    bare: list[_Candidate],
    general: list[_Candidate],
    *,
    has_limit: bool,
) -> None:
    guess.mapping.pop("finding", None)
    _map_each(guess, named, named=True)
    wide = {name: column for name, column in guess.mapping.items() if ":" in name}
    if all(heading(column).role == "bare" for column in wide.values()):
        _map_each(guess, bare, named=True)
        if strange := [at.column for at in bare if not at.is_known]:
            guess.warnings.append(
                f"Taken for findings, by what they hold: {quoted(strange)}. Leave out any that is "
                "not one with --ignore COLUMN."
            )
        return
    columns = {_field_key(name): column for name, column in wide.items()}
    for at in bare:
        scores = columns.get(("score", finding_key(at.finding)))
        if at.kind == "score" and ("flag", finding_key(at.finding)) in columns:
            _map_each(guess, [at], named=True)
        elif scores and not has_limit and _follows(guess, at.column, scores):
            _map_each(guess, [at], named=True)
            guess.warnings.append(
                f"'{at.column}' is taken for the tool's flag, as it follows '{scores}' exactly. "
                "If it is the ground truth, leave it out with --ignore."
            )
    if len({finding for _, finding in columns}) == 1:
        finding = next(iter(wide)).partition(":")[2]
        partners = [_Candidate(at.column, at.kind, finding, False, True) for at in general]
        _map_each(guess, partners, named=True)


def _field_key(name: str) -> tuple[str, str]:
    kind, _, finding = name.partition(":")
    return kind, finding_key(finding)


def _follows(guess: Guess, flags: str, scores: str) -> bool:
    """One threshold gives all of the flags, which is seldom so of the truth."""
    sides = defaultdict(list)
    cells = guess.table.cells
    for flag, score in set(zip(cells[flags], cells[scores], strict=True)):
        if (meaning := flag_meaning(flag)) and (number := as_number(score)) is not None:
            sides[meaning.flag].append(number)
    return bool(sides[0] and sides[1]) and max(sides[0]) <= min(sides[1])


def _map_each(guess: Guess, candidates: list[_Candidate], *, named: bool) -> None:
    groups: dict[tuple[str, str], list[_Candidate]] = defaultdict(list)
    for at in candidates:
        groups[at.kind, finding_key(at.finding) if named else ""].append(at)
    taken = set(map(_field_key, guess.mapping))
    for key, (first, *others) in groups.items():
        if key not in taken:
            name = first.kind + f":{first.finding}" * named
            columns = [at.column for at in (first, *others)]
            columns = [at for at in columns if any(guess.table.cells[at])] or columns
            exact = [column for column in columns if name_key(column) == name]
            guess.mapping[name] = guess.one_of(name, exact or columns)
