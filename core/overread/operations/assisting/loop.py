"""Thought, action and observation, until the tasks are done or one must wait for a person."""

from overread.assistant.skills import Skill, skills
from overread.assistant.slots import fill
from overread.domain.conversation import Task, Turn
from overread.domain.errors import Cancelled, InputError
from overread.domain.wording import join
from overread.operations.assisting import playbooks
from overread.operations.assisting.acting import act
from overread.operations.assisting.answering import ANSWERS
from overread.operations.assisting.asking import ask_for, with_a_description
from overread.operations.assisting.history import memory_of
from overread.operations.assisting.narrowing import narrowed
from overread.operations.assisting.receiving import receive
from overread.operations.assisting.requests import ASK, Ask
from overread.operations.assisting.underway import Underway
from overread.operations.operation import Context, operation

MOST_STEPS = 12


@operation(ASK)
def ask(context: Context, request: Ask) -> Turn:
    """Ask the assistant, in your own words, to run jobs or to explain their results."""
    if not request.text.strip():
        raise InputError("The request is empty. Say what you would like done.")
    if not request.dry_run:
        context.workspace.require_writable()
    memory = memory_of(context.workspace, request.conversation, afresh=request.new)
    context.job.report("Reading the request")
    turn = Underway(context, request, memory.without_tasks() if request.dry_run else memory)
    if request.focus:
        turn.remember(focus=request.focus)
    receive(turn)
    try:
        _work(turn)
    except BaseException as error:
        # What was done is kept, and what was not is no longer waiting for a "yes".
        turn.memory = turn.memory.without_tasks()
        if turn.steps and turn.steps[-1].outcome == "running":
            turn.steps[-1] = turn.steps[-1].model_copy(update={"outcome": "stopped"})
        turn.say("Stopped." if isinstance(error, Cancelled | KeyboardInterrupt) else "That failed.")
        raise
    finally:
        made = turn.turn()
        if not request.dry_run:
            context.record(made)
    return made


def _work(turn: Underway) -> None:
    while turn.memory.tasks and not turn.memory.waiting:
        if len(turn.steps) >= MOST_STEPS:
            turn.say("That is as many steps as I take unasked, so I have stopped here.")
            turn.memory = turn.memory.without_tasks()
            return
        task, *rest = turn.memory.tasks
        turn.remember(tasks=tuple(rest))
        if task.only_if_declined and turn.memory.declined is False:
            turn.say("No decline was shown, so I have not made a repair.")
            turn.memory = turn.memory.without_tasks()
            return
        _advance(turn, task)
        if turn.request.dry_run and turn.steps:
            return


def _advance(turn: Underway, task: Task) -> None:
    world = turn.world()
    said = turn.read(task.text, world)
    task = playbooks.redirected(turn, task, said, world)
    skill = skills()[task.skill]
    filled = fill(skill, said, world, task.arguments)
    why = task.why or _thought(skill, filled.assumed)
    assumes = task.assumes or bool(filled.assumed)
    task = task.model_copy(update={"arguments": filled.arguments, "why": why, "assumes": assumes})
    if filled.missing:
        ask_for(turn, task, filled.missing[0], said, world)
        return
    task = narrowed(turn, task, said, world)
    if skill.name in ANSWERS:
        ANSWERS[skill.name](turn, task, said)
    elif skill.name in playbooks.PLAYBOOKS:
        turn.do_next(*playbooks.PLAYBOOKS[skill.name](turn, task, said, world))
    elif ready := with_a_description(turn, task, said):
        act(turn, ready)


def _thought(skill: Skill, assumed: tuple[str, ...]) -> str:
    taken = f" I take it that you mean {join(list(assumed))}." if assumed else ""
    return f"I will {skill.does}.{taken}"
