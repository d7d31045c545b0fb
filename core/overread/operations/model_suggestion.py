import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import tomlkit
from pydantic import Field

from overread.domain.card_suggestion import (
    ORIGIN_WORDS,
    UNCONFIRMED,
    Suggested,
    guessed_keys,
    suggest_values,
)
from overread.domain.record import Record
from overread.domain.tools import ModelFacts
from overread.domain.wording import join
from overread.jobs.model_orders import InspectModel
from overread.operations.fields import Argument, UserPath
from overread.operations.model_subjects import (
    FILE_KINDS,
    card_beside,
    check_new_card_path,
    require_model_file,
)
from overread.operations.operation import Context, Request, operation
from overread.store.files import write_whole

_COMMENT_WIDTH = 98


class SuggestCard(Request):
    file: Annotated[UserPath, Argument("FILE", positional=True)] = Field(description=FILE_KINDS)
    out: Annotated[UserPath | None, Argument("CARD.toml")] = Field(
        None, description="write the card to this new file"
    )


class CardSuggestion(Record):
    facts: ModelFacts
    values: tuple[Suggested, ...]
    missing: tuple[str, ...]
    """The keys that must be supplied. Until then the text is no usable card."""
    text: str
    out: Path | None
    card_beside: Path | None

    def lines(self) -> Iterator[str]:
        # All of it is TOML, so that it can be sent to a file.
        yield self.text
        if self.card_beside:
            yield f"# {self.card_beside} lies beside the model, and was not read."
        if self.out:
            yield f"# Written to {self.out}."
        if self.missing:
            yield f"# Fill in {join(list(self.missing))}, then run `overread model check`."


@operation("model suggest")
def suggest_card(context: Context, request: SuggestCard) -> CardSuggestion:
    """Draft a model's card, saying which values are facts, which customs, and which missing."""
    require_model_file(request.file)
    if request.out:
        check_new_card_path(request.out)
    beside = card_beside(request.file)
    context.job.report("Reading the model")
    facts = context.workers.ask(InspectModel(request.file), context.job)
    values = suggest_values(facts)
    text = "\n".join(_card_lines(facts, values)) + "\n"
    if request.out:
        write_whole(request.out, text.encode())
    return CardSuggestion(
        facts=facts,
        values=tuple(values),
        missing=tuple(each.key for each in values if each.origin == "needed"),
        text=text,
        out=request.out,
        card_beside=beside,
    )


def _card_lines(facts: ModelFacts, values: list[Suggested]) -> Iterator[str]:
    for remark in (f"A draft card. The file was read as: {facts.format}.", *facts.notes):
        yield from _comment(remark)
    if guesses := guessed_keys(values):
        yield ""
        yield from _comment("Guesses, which audits mention. Remove each that the author confirms.")
        yield f"{UNCONFIRMED} = {_toml(guesses)}"
    yield ""
    by_table: dict[str, list[Suggested]] = {"": []}
    for each in values:
        table = each.key if each.key == "thresholds" else each.key.rpartition(".")[0]
        by_table.setdefault(table, []).append(each)
    for table, members in sorted(by_table.items()):
        yield from ("", f"[{table}]") if table else ()
        for each in members:
            yield from _entry(each)


def _entry(each: Suggested) -> Iterator[str]:
    name, standing = each.key.rpartition(".")[2], ORIGIN_WORDS[each.origin]
    if each.origin == "needed":
        yield from _comment(f"{standing.upper()}. {each.note}")
        yield f"# {name} ="
    elif each.key != "thresholds":
        yield f"{name} = {_toml(each.value)}  # {standing}. {each.note}".rstrip(". ")
    else:
        yield from _comment(f"{standing}. {each.note}".rstrip(". "))
        yield from (f"{_toml(label)} = {at}" for label, at in each.value.items())


def _toml(value: Any) -> str:
    return str(tomlkit.item(value).as_string())


def _comment(text: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return [f"# {line}" for line in textwrap.wrap(printable, _COMMENT_WIDTH)]
