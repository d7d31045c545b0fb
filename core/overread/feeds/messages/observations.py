"""One named value of a report, and what it says when taken alone."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from overread.domain.messages import Concept, Outcome, Stage, Statement
from overread.feeds.messages.vocabulary import Name, name_of, outcome_of, said_of

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?|0,\d+|\d+,\d\d?", re.ASCII)
_NO_UNIT = re.compile(
    r"1?|\{.*\}|no ?units?|none|unity|score|prob(ability)?|0\W+1(00)?|\[arb'u\]", re.IGNORECASE
)
_PERCENT = re.compile(r"%(\{.*\})?|percent|pct", re.IGNORECASE)
_LABEL = re.compile(r"(?!(no|not|without)\b)[\w'/-]+( [\w'/-]+){0,3}", re.IGNORECASE)
_TERMINOLOGIES = ("SCT", "SRT", "RADLEX", "I10", "I10C", "ICD10")

Kind = Literal["listed", "label", "normal", "outcome", "score", "measurement", "unread"]
"""A finding that is `listed` by its code is present unless more is said; a `label` only names."""


@dataclass(frozen=True, slots=True)
class Quantity:
    text: str
    unit: str = ""


@dataclass(frozen=True, slots=True)
class Observation:
    name: Concept
    value: Concept | Quantity | str
    group: str = ""
    marked: Outcome | None = None
    """By the sender's abnormal flag, which counts only where the value gives no outcome."""
    withheld: Outcome | None = None
    """It failed or was cancelled, whatever its value."""
    stage: Stage = "final"
    version: str = ""
    parent: int | None = None
    """The position of the observation that it qualifies."""


@dataclass(frozen=True, slots=True)
class Clue:
    kind: Kind
    says: Statement
    is_bare: bool = False
    is_percent: bool = False


def clue_of(seen: Observation) -> Clue | None:
    """None for what plainly is no result."""
    name = name_of(seen.name)
    if name.role not in ("finding", "result", "score", "done"):
        return None
    blank = Statement(name.subject, stage=seen.stage, version=seen.version)
    if name.role == "done":
        outcome = _by_value(replace(name, is_flag=True), seen, blank).says.outcome
        has_failed = outcome in ("absent", "failed")
        return Clue("outcome", replace(blank, outcome="failed")) if has_failed else None
    clue = _by_value(name, seen, blank)
    if clue.kind == "measurement":
        return clue
    if seen.withheld:
        says = replace(blank, finding=clue.says.finding, outcome=seen.withheld)
        kind: Kind = clue.kind if clue.kind in ("listed", "score") else "outcome"
        return Clue(kind, says, name.is_bare)
    if seen.marked and not clue.says.outcome and clue.kind != "normal":
        kind = "outcome" if clue.kind == "unread" else clue.kind
        fault = clue.says.fault if kind == "score" else ""
        return replace(clue, kind=kind, says=replace(clue.says, outcome=seen.marked, fault=fault))
    return clue


def _by_value(name: Name, seen: Observation, blank: Statement) -> Clue:
    value = seen.value
    if isinstance(value, Concept) and not value.meaning and name.role == "score":
        value = value.code
    if isinstance(value, str) and _NUMBER.fullmatch(value.rstrip("% ")):
        # Text that is just 0 or 1 is a flag, unless its name says that it is a score.
        is_terse = value in ("0", "1") and name.role != "score"
        value = value if is_terse else Quantity(value)
    if isinstance(value, Quantity):
        return _of_number(name, value, blank)
    coded = value if isinstance(value, Concept) else Concept(meaning=value.rstrip("."))
    outcome = outcome_of(coded)
    fault = f"'{coded.name[:40]}' is not known to mean present or absent"
    if name.role == "score" and not outcome:
        return Clue("unread", replace(blank, fault=fault if coded.name else ""))
    if outcome == "absent" and name.role == "finding" and not _is_verdict(coded):
        return Clue("normal", blank)
    if outcome:
        return Clue("outcome", replace(blank, outcome=outcome), name.is_bare)
    if isinstance(value, str):
        # "Pneumothorax: positive" is a name and a value in one.
        subject, _, verdict = (part.strip() for part in coded.meaning.partition(":"))
        is_pair = _LABEL.fullmatch(subject) and outcome_of(Concept(meaning=verdict))
        if is_pair and not name.subject.name:
            inner = replace(seen, name=Concept(meaning=subject), value=verdict)
            return clue_of(inner) or Clue("unread", blank)
        if name.role == "finding" and _LABEL.fullmatch(value) and not said_of(coded):
            return Clue("label", replace(blank, finding=coded))
        return Clue("unread", blank)
    if halves := said_of(value):
        finding = name.subject if name.subject.name else halves[0]
        return Clue("outcome", replace(blank, finding=finding, outcome=halves[1]), is_bare=True)
    is_answer = not name.subject.name and re.search("result", seen.name.name, re.IGNORECASE)
    is_diagnosis = is_answer and value.scheme in _TERMINOLOGIES
    if (name.role == "finding" or is_diagnosis) and value.name:
        return Clue("listed", replace(blank, finding=value))
    return Clue("unread", replace(blank, fault=fault), name.is_bare)


def _is_verdict(value: Concept) -> bool:
    """ "Finding: absent" may speak of a finding beside it, where "Finding: normal" never does."""
    return not re.search(r"normal|finding|none|unremarkable", value.name, re.IGNORECASE)


def _of_number(name: Name, value: Quantity, blank: Statement) -> Clue:
    text = value.text.rstrip("% ")
    is_percent = bool(_PERCENT.fullmatch(value.unit)) or value.text.endswith("%")
    is_only_a_score = name.role == "score" and not name.subject.name
    if name.is_measure or not (is_percent or is_only_a_score or _NO_UNIT.fullmatch(value.unit)):
        return Clue("measurement", blank)
    if name.is_flag and name.role != "score" and re.fullmatch(r"[01](\.0*)?", text):
        return Clue("outcome", replace(blank, outcome=outcome_of(Concept(text[0]))))
    if not text:
        return Clue("score", blank, name.is_bare)
    if len(text) > 40 or not _NUMBER.fullmatch(text):
        fault = f"its score, '{text[:20]}', is not a plain number"
        return Clue("score", replace(blank, fault=fault), name.is_bare)
    number = Decimal(text.replace(",", "."))
    if is_percent and not 0 <= number <= 100:
        return Clue("score", replace(blank, fault=f"its score is {text}%"), name.is_bare)
    score = float(number / 100 if is_percent else number)
    return Clue("score", replace(blank, score=score), name.is_bare, is_percent)
