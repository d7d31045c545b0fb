"""Running one operation through the engine's door, and observing what came of it."""

from pathlib import Path

from overread.assistant.setbacks import way_on
from overread.assistant.skills import skills
from overread.domain.conversation import Task
from overread.domain.errors import ApprovalRequired, Damaged, InputError, WorkerCrashed
from overread.domain.wording import label_text
from overread.operations.assisting import sequels
from overread.operations.assisting.asking import ask_for
from overread.operations.assisting.telling import tell
from overread.operations.assisting.underway import Underway
from overread.operations.building import build_request

_WRITTEN = ("out", "report", "png", "csv")
_SURE = 0.9


def act(turn: Underway, task: Task) -> None:
    context, operation = turn.context, turn.context.engine.commands[task.skill]
    if turn.request.dry_run:
        turn.step(task, "planned")
        turn.say(f"I would run {_call_text(turn, task)}.")
        return
    approved = task.approved or (context.approved and _may_be_approved_ahead(task))
    try:
        request = build_request(operation, task.arguments | sequels.late_arguments(turn, task))
        if not approved and (change := _change(turn, task)):
            action = request.needs_approval() or change
            _seek_approval(turn, task, f"Your approval is needed for {action}.")
            return
        turn.step(task, "running")
        result = context.engine.execute(operation, request, context.job, approved=approved)
    except ApprovalRequired as refusal:
        _seek_approval(turn, task, str(refusal).removesuffix(" Add --yes to give it."))
    except Damaged:
        raise
    except (InputError, WorkerCrashed) as fault:
        _after_a_fault(turn, task, str(fault))
    else:
        tell(turn, task, result)
        sequels.follow(turn, task, result)


def _call_text(turn: Underway, task: Task) -> str:
    shown = [
        label_text(name) if value is True else f"{label_text(name)} {_value_text(value)}"
        for name, value in task.arguments.items()
        if value and name != "plan"
    ]
    shown += [f"that is {past}"] if (past := turn.world().run(task.arguments.get("run"))) else []
    return f"“{task.skill}”" + (f" with {'; '.join(shown)}" if shown else "")


def _value_text(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return text.replace("\n", " / ")


def _may_be_approved_ahead(task: Task) -> bool:
    """`--yes` is given before the request is read, so it cannot cover a guess that is for good."""
    if _replaced(task) or task.is_a_question:
        return False
    return not skills()[task.skill].final or (task.chance >= _SURE and not task.assumes)


def _replaced(task: Task) -> list[Path]:
    paths = (Path(task.arguments[at]).expanduser() for at in _WRITTEN if at in task.arguments)
    return [path for path in paths if path.is_file()]


def _change(turn: Underway, task: Task) -> str | None:
    """What its operation would do unasked, but a request that was misread must not."""
    if replaced := _replaced(task):
        return f"replacing {replaced[0]}"
    if task.skill == "restore":
        return f"replacing the contents of {turn.context.workspace.folder}"
    only_looks = task.arguments.get("dry_run") or (task.skill == "settings" and not task.arguments)
    return "this change" if skills()[task.skill].changes and not only_looks else None


def _seek_approval(turn: Underway, task: Task, action: str) -> None:
    replacing = "".join(f" It replaces {at}." for at in _replaced(task) if str(at) not in action)
    text = f"{action} I would run {_call_text(turn, task)}.{replacing}"
    # Without its words, nothing can be read into it between the asking and the doing.
    turn.wait(task.model_copy(update={"text": ""}), "approval", text, options=("yes", "no"))


def _after_a_fault(turn: Underway, task: Task, fault: str) -> None:
    skill, words = skills()[task.skill], turn.minds.router.spell.words
    turn.step(task, "failed", observation=fault)
    turn.say(f"I could not {skill.does}. {fault}")
    way = turn.minds.consult(lambda model: way_on(skill, task.arguments, fault, words, model))
    if task.chosen_by == "playbook" and skill.instead:
        way = way_on(skill, {}, fault, words, None)
    if way.kind == "ask" and task.chosen_by != "playbook":
        rest = {name: at for name, at in task.arguments.items() if name != way.what}
        again = task.model_copy(update={"arguments": rest, "approved": False})
        ask_for(turn, again, way.what, turn.read("", world := turn.world()), world)
        return
    if not task.may_fail:
        if turn.memory.tasks:
            turn.say("What was to follow depends on it, so I have stopped.")
        turn.memory = turn.memory.without_tasks()
    if way.kind == "instead":
        other = skills()[way.what]
        turn.do_next(
            Task(
                skill=other.name,
                text="",
                arguments={at: task.arguments[at] for at in other.needs if at in task.arguments},
                chosen_by="language_model" if way.by_model else "playbook",
                why=f"That failed, so I will {other.does}.",
                may_fail=True,
            )
        )
