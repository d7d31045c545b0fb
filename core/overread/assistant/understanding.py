"""From a request to the tasks that would do it."""

import re
from collections.abc import Callable
from functools import cache

from overread.assistant.clauses import clauses_of, is_conditional
from overread.assistant.mentions import Mentions, mentions_in
from overread.assistant.routing import Route, Router
from overread.assistant.subjects import Subjects
from overread.assistant.world import World
from overread.domain.conversation import Focus, Task
from overread.language.model import LanguageModel

_COMPARISONS = ("decline", "compare-data", "investigate", "recover")
_REPAIRS = ("repair", "recover")
_AFTER_A_REPAIR = ("audit", "report", "compare-models", "candidate show")
_NO_JOB = ("help", "off_topic")
_FORBIDS = re.compile(
    r"(?:(?:please|but|and|just) )*(?:don.?t|do not|never|no need to|i don.?t want (?:you )?to) "
    r"(?!forget|know|understand|think|trust|see|mind|worry|care|let)[^,;.]*[.!]?",
    re.IGNORECASE,
)


def tasks_in(text: str, world: World, router: Router, model: LanguageModel | None) -> list[Task]:
    def said(words: str) -> Mentions:
        return mentions_in(words, world, router.spell)

    at_a_glance = cache(lambda words: router.route(said(words), world, None))
    clauses = _worth_doing(clauses_of(text, at_a_glance), at_a_glance) or [text]
    wanted = [each for each in clauses if not _FORBIDS.fullmatch(each)]
    tasks = [_task(each, router.route(said(each), world, model)) for each in wanted]
    subjects = {at for at in said(text).things if at.kind != "data"}
    if not tasks[1:] or len(subjects) > 1:
        return tasks
    return _with_one_recovery(tasks, text, at_a_glance(text))


def focus_of(said: Mentions, world: World) -> Focus:
    """A later clause may name what an earlier one calls "it"."""
    subjects, focus = Subjects(said, world), world.focus
    if stated := subjects.stated("model", "tool"):
        focus = focus.updated(**{stated[0].kind: stated[0].name})
    named = [thing.name for thing in said.things if thing.kind == "data"]
    return focus.updated(data=named[0]) if len(named) == 1 else focus


def may_ask_for_advice(text: str) -> bool:
    """Unlike "can you…?", which is an order."""
    return bool(re.match(r"(how|what|why|should|shall|when|is|would it)\b", text, re.IGNORECASE))


def _worth_doing(clauses: list[str], route: Callable[[str], Route]) -> list[str]:
    """As in "right then, audit it", what comes before "then" need be no job."""
    return (
        [
            at
            for at in clauses
            if re.search(r"\w \w|audit|report", at) and route(at).skill not in _NO_JOB
        ]
        if clauses[1:]
        else clauses
    )


def _task(text: str, route: Route) -> Task:
    return Task(
        skill=route.skill,
        text=text,
        chosen_by="language_model" if route.by_model else "retrieval",
        chance=route.chances[route.skill],
        is_a_question=may_ask_for_advice(text),
        only_if_declined=route.skill == "repair" and is_conditional(text),
    )


def _with_one_recovery(tasks: list[Task], text: str, as_a_whole: Route) -> list[Task]:
    """Comparing, repairing and testing again must share their data, which the master sees to."""
    first, *rest = tasks
    compares = first.skill in _COMPARISONS or (
        first.skill == "audit" and as_a_whole.skill == "recover" and is_conditional(rest[0].text)
    )
    if not (compares and rest[0].skill in _REPAIRS):
        return tasks
    whole = first.model_copy(update={"skill": "recover", "text": text})
    return [whole, *(task for task in rest[1:] if task.skill not in _AFTER_A_REPAIR)]
