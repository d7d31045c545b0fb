"""The master's plans for a wish that takes several specialists."""

from collections.abc import Callable
from typing import Any

from overread.assistant import terms
from overread.assistant.mentions import Mentions
from overread.assistant.subjects import Subjects
from overread.assistant.world import World
from overread.domain.conversation import Task
from overread.operations.assisting.underway import Underway

_LEARNT_FROM = ("train", "training", "val", "valid", "validation")


def redirected(turn: Underway, task: Task, said: Mentions, world: World) -> Task:
    """To the skill that does the same for this kind of subject."""
    if task.chosen_by == "playbook" or task.arguments:
        return task
    if task.skill == "define" and world.focus.run:
        is_a_term = terms.metrics_in(said.plain) or terms.shifts_in(said.plain, None)
        if not is_a_term or terms.search(r"(was|were|did)\b", said.plain):
            return task.model_copy(update={"skill": "follow_up"})
    subjects = Subjects(said, world)
    subject = world.named(subjects.tool(any_kind=True))
    if task.skill == "decline" and subject and subject.has_weights:
        has_two = subjects.data_pair(subject.name)[1]
        if has_two and (subjects.stated("data") or not subject.has_results):
            return task.model_copy(update={"skill": "compare_performance"})
    if task.skill == "report" and subject and subject.has_results and not said.run:
        stated = subjects.stated("model", "tool")
        was_charted = turn.memory.last_skill in ("monitor", "decline", "estimate", "drift")
        is_unnamed = not terms.search("audit|accept|repair|change|explan|compar", said.plain)
        if is_unnamed and (was_charted or (stated and not subjects.run("any"))):
            out = next(iter(said.paths), None) or world.free_path("overread-monitoring", ".pdf")
            arguments = {"tool": subject.name, "report": str(out)}
            return task.model_copy(update={"skill": "monitor", "arguments": arguments})
    return task


def _investigate(turn: Underway, task: Task, said: Mentions, world: World) -> list[Task]:
    name, tasks = task.arguments["tool"], []
    if (tool := world.named(name)) is None or tool.has_results or not tool.has_weights:
        by_scanner = terms.search(
            "scanner|units?\\b|machine|room|portable|mobile", said.without_files
        )
        known = turn.context.workspace.tool_files.find(name)
        split = (
            {"split_by": "scanner"} if by_scanner and known and known.holdings.scanners[1:] else {}
        )
        tasks += [
            _task("monitor", f"First, has the flag rate of {name} changed?", tool=name, **split),
            _task("decline", "Do labelled cases show a fall?", may_fail=True, tool=name),
        ]
    if tool and tool.has_weights:
        why = "Which changes to the images make it fail? I will plan an audit around your worry."
        audit = _task("audit", why, model=name)
        newest = Subjects(said, world).data_pair(name)[1]
        data = {"data": newest} if newest and not Subjects(said, world).stated("data") else {}
        worry = {"text": task.text, "arguments": audit.arguments | data | {"shift": []}}
        tasks.append(audit.model_copy(update=worry))
    elif not turn.request.dry_run:
        turn.say(f"{name} is known only by its results, so I can check those but cannot audit it.")
    return tasks


def _compare_performance(turn: Underway, task: Task, said: Mentions, world: World) -> list[Task]:
    model, old, new = (task.arguments[at] for at in ("model", "data", "new_data"))
    splits = turn.context.workspace.datasets.get(old).splits
    held_out = [at for at in splits if at and at.casefold() not in _LEARNT_FROM]
    split = {"split": max(held_out, key=splits.__getitem__)} if held_out else {}
    plain: dict[str, Any] = {"model": model, "shift": ["none"], "metric": ["auroc"]}
    return [
        _task("audit", f"How did {model} do on {old}?", then="before", data=old, **split, **plain),
        _task("audit", f"And how does it do on {new}?", then="after", data=new, **plain),
    ]


def _recover(turn: Underway, task: Task, said: Mentions, world: World) -> list[Task]:
    arguments = task.arguments
    name = arguments.get("model") or arguments["tool"]
    subject = world.named(name)
    if "new_data" in arguments:
        comparison = _compare_performance(turn, task, said, world)
    elif "tool" in arguments or (subject and subject.has_results):
        comparison = [_task("decline", f"Do labelled cases show that {name} declined?", tool=name)]
    else:
        turn.say("With one data set and no results, I cannot show a decline. I can still repair.")
        comparison = []
    why = "It has declined, so I propose a repair." if comparison else "I propose a repair."
    repair = _task("repair", why, then="test_again", **arguments)
    return [*comparison, repair.model_copy(update={"only_if_declined": True})]


def _look(turn: Underway, task: Task, said: Mentions, world: World) -> list[Task]:
    why = "The request names no finding, so I need to know what the model flags, and where."
    return [_task("findings", why, then="edit", **task.arguments)]


def _task(
    skill: str, why: str, *, then: Any = None, may_fail: Any = False, **arguments: Any
) -> Task:
    return Task(skill=skill, text="", arguments=arguments, why=why, then=then, may_fail=may_fail)


PLAYBOOKS: dict[str, Callable[[Underway, Task, Mentions, World], list[Task]]] = {
    "investigate": _investigate,
    "compare_performance": _compare_performance,
    "recover": _recover,
    "look": _look,
}
