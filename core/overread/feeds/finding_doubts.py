"""Stopping or warning where the columns of results may have been misread."""

import re

from overread.domain.imports import Question
from overread.feeds.column_names import heading, is_a_finding
from overread.feeds.mapping import Guess, is_outcome, quoted
from overread.feeds.words import content_of, sample
from overread_models.card import name_key


def refuse_slots(guess: Guess) -> None:
    slots = [at for at in guess.free if re.fullmatch(r"(ai)?(finding|label)\d+", name_key(at))]
    if slots := [at for at in slots if content_of(guess.table.cells[at]) == "words"]:
        raise Question(
            f"{guess.table.name} names its findings in {quoted(slots)}, so one column has the "
            "results of several. Export a row for each finding, or a column for each. If these "
            "are not the tool's, leave them out with --ignore."
        )


def note_other_findings(guess: Guess) -> None:
    for column in () if "finding" in guess.mapping else guess.free:
        cells = set(sample(guess.table.cells[column]))
        if 2 * sum(map(is_a_finding, cells)) > len(cells) > 1 and heading(column).role != "other":
            guess.warnings.append(
                f"'{column}' is not used, so all rows count as one finding. If it says which "
                f'finding each result is for, name it with --map "finding={column}".'
            )


def check_outcomes(guess: Guess, found: list[str]) -> None:
    """`found` has the columns that could hold flags or scores."""
    fields = [name for name in guess.mapping if is_outcome(name)]
    if not fields:
        raise Question(
            f"No column of {guess.table.name} is known to hold the tool's flags or scores. Name "
            "one with --map flag=COLUMN or --map score=COLUMN. Not yet used: "
            f"{quoted(guess.free[:40]) or 'none'}. If the table lists only flagged studies, give "
            "it a column 'flag' that holds 1."
        )
    if len({":" in name for name in fields}) > 1:
        raise Question(
            "Columns are given both for named findings and for any finding. Give flag=COLUMN and "
            "score=COLUMN, or flag:FINDING=COLUMN and score:FINDING=COLUMN."
        )
    if left := [column for column in found if column in guess.free]:
        guess.warnings.append(
            f"Not used, though they could be flags, scores or ground truth: {quoted(left)}. If "
            "one is the tool's own, name it, as in --map flag=COLUMN or --map flag:FINDING=COLUMN."
        )
    # Findings alone would be read as flags, while the real flags went unused.
    if fields == ["finding"]:
        unread = [at for at in guess.free if heading(at).role in ("flag", "score", "either")]
        if doubtful := found + unread:
            raise Question(
                f"It is not clear whether '{doubtful[0]}' of {guess.table.name} holds the tool's "
                f'results. Name it, as in --map "flag={doubtful[0]}", or leave it out with '
                "--ignore, so that each finding that is listed counts as flagged."
            )
