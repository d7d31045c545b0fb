"""A random sample of a tool's studies for people to read, and what their answers show."""

from datetime import date
from typing import Literal

from overread.domain.audit import Estimate
from overread.domain.record import Record

Answer = Literal["present", "absent", "uncertain"]
ANSWER_VALUES: dict[Answer, int] = {"present": 1, "absent": 0, "uncertain": -1}


class Item(Record):
    item: str
    """Such as R1-007, which no spreadsheet takes for a number or a date."""
    accession: str
    study_date: date | None
    flagged: bool | None
    """Withheld until the whole queue is answered."""
    answer: Answer | None = None
    by: str | None = None
    at: str | None = None


class QueueSummary(Record):
    queue: str
    finding: str
    first: date | None
    last: date | None
    drawn_at: str
    drawn: int
    answered: int
    uncertain: int


class Queue(Record):
    """As it is stored. The flags and the totals are those of the moment of the draw."""

    id: str
    finding: str
    first: date | None
    last: date | None
    seed: int
    drawn_at: str
    flagged_studies: int
    unflagged_studies: int
    items: tuple[Item, ...]
    patients: tuple[int, ...]
    """For each item, a number that a patient's studies share."""

    def summary(self) -> QueueSummary:
        answers = [item.answer for item in self.items if item.answer]
        return QueueSummary(
            queue=self.id,
            finding=self.finding,
            first=self.first,
            last=self.last,
            drawn_at=self.drawn_at,
            drawn=len(self.items),
            answered=len(answers),
            uncertain=answers.count("uncertain"),
        )


class ReviewEstimates(Record):
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    prevalence: Estimate
    missed_per_1000: Estimate
    """Of all the period's studies."""


class Review(QueueSummary):
    tool: str
    seed: int
    flagged_studies: int
    unflagged_studies: int
    estimates: ReviewEstimates
    items: tuple[Item, ...]
    notes: tuple[str, ...]
