"""Giving `monitor` the filters that a request names, and owning up to those it cannot have."""

import re
from typing import Any

from overread.assistant.filters import Filters, Strata, denial_of, filters_in, loosely
from overread.assistant.mentions import Mentions
from overread.assistant.vagueness import is_empty
from overread.assistant.world import Thing, World, terms_of
from overread.domain.conversation import Task
from overread.domain.errors import InputError
from overread.domain.strata import FACTOR_TITLES
from overread.domain.wording import join
from overread.language.retrieval import words_of
from overread.operations.assisting.underway import Underway
from overread.operations.monitoring.subject import subject

_OF_ALL_STUDIES = ("decline", "estimate", "investigate")


def narrowed(turn: Underway, task: Task, said: Mentions, world: World) -> Task:
    tool = world.named(task.arguments.get("tool"))
    if not (task.text and tool and tool.has_results):
        return task
    if task.skill in _OF_ALL_STUDIES and "current_version" not in task.arguments:
        filters = _filters(turn, said, tool)
        _own_up(turn, [*filters.read, *filters.unread])
    if task.skill != "monitor":
        return task
    filters, arguments = _filters(turn, said, tool), dict(task.arguments)
    unread = list(filters.unread)
    for factor in filters.compared:
        if arguments.setdefault("split_by", factor) != factor:
            unread.append(FACTOR_TITLES[factor].lower())
    if filters.where:
        arguments["where"] = [f"{factor}={value}" for factor, value in filters.where.items()]
    if filters.as_of:
        arguments["as_of"] = str(filters.as_of)
    _own_up(turn, unread + _settle_the_finding(arguments, tool, filters.rest))
    return task.model_copy(update={"arguments": arguments})


def narrows_the_last_chart(turn: Underway, skill: str, said: Mentions, world: World) -> bool:
    """As "and for Room 2?" does. The stored figures, of other studies, cannot answer it."""
    tool = world.named(world.focus.tool or world.focus.model)
    if turn.memory.last_skill != "monitor" or tool is None or set(said.things) - {tool}:
        return False
    filters = _filters(turn, said, tool)
    if is_empty(filters.rest):
        return bool(filters.read or filters.unread)
    return skill == "follow_up" and bool(filters.read)


def _filters(turn: Underway, said: Mentions, tool: Thing) -> Filters:
    strata: Strata
    try:
        strata = subject(turn.context.workspace, tool.name).strata
    except InputError:  # The operation will say what is wrong.
        strata = {}
    # Neither "for TBScreen" nor "for Effusion" names a place.
    text = said.without_files
    for finding in filter(loosely, tool.findings):
        text = re.sub(loosely(finding), lambda found: found[0].lower(), text, flags=re.IGNORECASE)
    if name := loosely(tool.name):
        text = re.sub(rf"(?<!\w){name}(?:['’]s)?(?!\w)", "it", text, flags=re.IGNORECASE)
    return filters_in(text, strata, turn.minds.router.spell.words)


def _settle_the_finding(arguments: dict[str, Any], tool: Thing, text: str) -> list[str]:
    """A finding may go by its last word, as "effusion" does. Returns what cannot be applied."""
    nouns = {at: words[-1] for at in tool.findings if (words := words_of(at))}
    names = (name for finding in nouns for name in (finding, nouns[finding]))
    if denial := next(filter(None, (denial_of(name, text) for name in names)), None):
        arguments.pop("finding", None)
        return [denial]
    named = [at for at, noun in nouns.items() if terms_of(noun) & terms_of(text)]
    if len(named) == 1 and tool.findings[1:]:
        arguments.setdefault("finding", named[0])
    return []


def _own_up(turn: Underway, unread: list[str]) -> None:
    if unread:
        turn.say(
            f"I have not applied {join([f'“{words}”' for words in unread])}, so what follows is "
            "not limited to that. A chart can be narrowed to one scanner, site, version, patient "
            "class, sex or age band, named as in the results, and ended “as of” a full date."
        )
