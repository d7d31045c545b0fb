"""What the words in a feed's cells mean. Only a word that says "no" is a negative."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from overread.domain.results import ANALYSED, FAILED, INDETERMINATE, NO_RESULT
from overread.domain.scores import UNKNOWN
from overread.feeds.entries import CANCELLED, CORRECTED, FINAL, PRELIMINARY
from overread.tables.numbers import read_number
from overread.tables.vocabulary import is_missing, whole_number, yes_or_no
from overread_models.card import name_key

Content = Literal["flags", "numbers", "words", "nothing"]
_SAMPLED = 3000


class Meaning(NamedTuple):
    status: int = ANALYSED
    flag: int = UNKNOWN
    stage: int = FINAL


def _by_word(meanings: dict[Meaning, str]) -> dict[str, Meaning]:
    return {name_key(word): at for at, words in meanings.items() for word in words.split()}


SILENT = Meaning(NO_RESULT)
_UNANSWERED = _by_word(
    {
        Meaning(FAILED): "failed fail failure error err errored timeout timedout rejected "
        "unprocessable notprocessed unprocessed notanalysed notanalyzed unsupported invalid "
        "aborted unreadable unabletoprocess unsuccessful skipped fehler fehlgeschlagen "
        "unabletoanalyse unabletoanalyze couldnotprocess notanalysable notanalyzable "
        "poorquality poorimagequality insufficientquality insufficientimagequality "
        "imagequalityinsufficient échec erreur",
        Meaning(INDETERMINATE): "indeterminate indet inconclusive uncertain unsure unclear "
        "equivocal borderline undetermined nondiagnostic doubt doubtful unklar doute douteux",
        SILENT: "pending queued processing inprogress running waiting tbd noresult notrun",
        Meaning(NO_RESULT, stage=CANCELLED): "cancelled canceled withdrawn retracted deleted void "
        "voided enteredinerror ineligible noteligible outofscope",
    }
)
_FLAGS = _by_word(
    {
        Meaning(flag=1): "detected flagged flag abnormal suspected suspicious found alert "
        "findingdetected findingpresent abnormalitydetected suspectedpositive auffällig "
        "anormal findingidentified findingsdetected findingsidentified",
        Meaning(flag=0): "notdetected nonedetected undetected notflagged unflagged noflag normal "
        "nofinding nofindings notpresent notfound notsuspected noalert clear nad noabnormality "
        "noabnormalitydetected nofindingdetected nofindingsdetected unremarkable "
        "unauffällig nofindingidentified nofindingsidentified nothingdetected nothingfound",
    }
)
_STAGES = _by_word(
    {
        Meaning(): "ok final finalised finalized f complete completed done success successful "
        "succeeded processed analysed analyzed valid original new finished verified reported "
        "sent delivered notified viewed read unread acknowledged signed 200",
        Meaning(stage=PRELIMINARY): "preliminary prelim provisional p partial",
        Meaning(stage=CORRECTED): "corrected correction c amended amendment revised updated "
        "addendum",
    }
)
_NOT_DONE = re.compile(
    r"cancel|noshow|notattend|^dna$|sched|booked|^(ordered|requested)$|discontinued|abandoned"
    r"|not(performed|done)"
)
_VERDICTS = frozenset({"positive", "negative", "pos", "neg", "present", "absent"})
_WITH_SCORE = re.compile(r"([^\W\d][^()]*?) ?\([\d.,]+ ?%?\)")
_HTTP_FAILURE = re.compile(r"[45]\d\d")
_FAILURE = re.compile(r"(\w+[\s_])?(error|failed|failure|rejected|timeout)(\b|_)", re.IGNORECASE)


def unanswered(text: str) -> Meaning | None:
    """For a blank, or a word that stands in the place of a result."""
    if is_missing(text) or text.casefold() == "none":
        return SILENT
    failed = _FAILURE.match(text) and not text.casefold().startswith("no")
    return _UNANSWERED.get(name_key(text)) or (Meaning(FAILED) if failed else None)


@lru_cache(maxsize=4096)
def flag_meaning(text: str) -> Meaning | None:
    if meaning := unanswered(text):
        return meaning
    if (answer := yes_or_no(text)) is not None:
        return Meaning(INDETERMINATE) if answer == UNKNOWN else Meaning(flag=answer)
    if scored := _WITH_SCORE.fullmatch(text):
        return flag_meaning(scored[1])
    return None if "?" in text else _FLAGS.get(name_key(text))


def is_verdict(text: str) -> bool:
    """Positive or negative in words that, unlike "yes", could answer nothing else."""
    return name_key(text) in _FLAGS or name_key(text) in _VERDICTS


def error_meaning(text: str) -> Meaning:
    is_clear = (
        unanswered(text) == SILENT
        or yes_or_no(text) == 0
        or _STAGES.get(name_key(text)) == Meaning()
        or name_key(text).startswith("noerror")
    )
    if is_clear:
        return Meaning()
    return _UNANSWERED.get(name_key(text)) or Meaning(FAILED)


def status_meaning(text: str, column: str) -> Meaning | None:
    """A column may also be named for one status, as "Corrected" or "Error message" are."""
    named = re.sub("^is|ok$", "", name_key(column))
    if is_missing(text) or text.casefold() == "none":
        return Meaning()
    if named.startswith(("error", "failure")):
        return error_meaning(text)
    if is_verdict(text):
        return Meaning()
    if _HTTP_FAILURE.fullmatch(text):
        return Meaning(FAILED)
    if (of_column := _STAGES.get(named) or _UNANSWERED.get(named)) and yes_or_no(text) in (0, 1):
        otherwise = Meaning(FAILED) if of_column == Meaning() else Meaning()
        return of_column if yes_or_no(text) else otherwise
    return _STAGES.get(name_key(text)) or unanswered(text)


def exam_meaning(text: str, column: str) -> Meaning:
    """An exam is eligible, whatever became of its report, unless it was not done."""
    stage = (status_meaning(text, column) or Meaning()).stage
    if _NOT_DONE.search(name_key(text)) and stage != CANCELLED:
        return SILENT if "cancel" not in name_key(text) else Meaning(NO_RESULT, stage=CANCELLED)
    return Meaning(NO_RESULT if stage == CANCELLED else ANALYSED, stage=stage)


def sample(texts: Sequence[str]) -> list[str]:
    """From all along a column, without the cells that hold no answer."""
    filled = [text for text in texts[:: len(texts) // _SAMPLED + 1] if text]
    silent = {text for text in set(filled) if unanswered(text)}
    return [text for text in filled if text not in silent]


def as_number(text: str) -> float | None:
    point = read_number(text, ".")
    return read_number(text, ",") if point is None else point


def content_of(texts: Sequence[str]) -> Content:
    cells = sample(texts)
    if not cells:
        return "nothing"
    flags = sum(text in ("P", "+") or flag_meaning(text) is not None for text in cells)
    numbers = [text for text in cells if as_number(text) is not None]
    # Scores may be 0 or 1 exactly, but flags are never 0.4.
    graded = sum(whole_number(text) is None or "%" in text for text in numbers)
    if flags >= 0.6 * len(cells) and graded <= 0.02 * len(cells):
        return "flags"
    return "numbers" if len(numbers) >= 0.5 * len(cells) else "words"
