"""What a message is: the reply to what was waiting, a change to the plan, or a new request."""

from overread.assistant import intake, terms
from overread.assistant.amending import amended, is_unclear
from overread.assistant.replies import is_no, is_stop, is_yes
from overread.assistant.skills import skills
from overread.assistant.slots import read_argument
from overread.assistant.understanding import focus_of, may_ask_for_advice, tasks_in
from overread.assistant.vagueness import is_a_question, is_empty, is_too_vague
from overread.audit.plan_checks import settle
from overread.domain.conversation import Task, Waiting
from overread.domain.errors import InputError
from overread.operations.assisting.narrowing import narrows_the_last_chart
from overread.operations.assisting.telling import tell_plan
from overread.operations.assisting.underway import Underway

INTAKE = "intake."
_AS_TYPED = ("by", "alert", "id", "item", "name", "case", "split")
_PLAINLY_A_JOB, _LONGEST_VALUE = 0.6, 4
_WHAT_IS_MEANT = (
    "I am not sure what you mean, so I have run nothing. What would you like me to do? I can "
    "monitor a tool, audit a model, explain a call, repair a model, or give a figure from a run."
)


def receive(turn: Underway) -> None:
    """Leaves what is to be done in the memory's tasks."""
    text, waiting = turn.request.text.strip(), turn.memory.waiting
    if turn.request.answers not in (None, waiting and waiting.id):
        raise InputError("That is no longer waiting for a reply, so nothing was done. Ask again.")
    if waiting and waiting.kind == "question" and is_a_question(text) and is_empty(text):
        turn.say(f"I have not gone on. Say “cancel” to drop this, or else: {waiting.text}")
        return
    if waiting and _replied(turn, waiting, text):
        return
    if waiting:
        turn.say(
            f"I have dropped what was waiting: to {skills()[turn.memory.tasks[0].skill].does}."
        )
    turn.memory = turn.memory.without_tasks()
    if _concerns_the_plan(turn, text):
        return
    if is_yes(text) or is_no(text):
        turn.say("Nothing is waiting for your approval. What would you like me to do?")
        return
    world = turn.world()
    tasks = turn.minds.consult(lambda model: tasks_in(text, world, turn.minds.router, model))
    said = turn.read(text, world)
    focus = focus_of(said, world) if tasks[1:] else world.focus
    if not tasks:
        turn.say("Very well. I will not.")
    elif not tasks[1:] and narrows_the_last_chart(turn, tasks[0].skill, said, world):
        tasks = [tasks[0].model_copy(update={"skill": "monitor"})]
    elif all(is_too_vague(task.skill, said, world) for task in tasks):
        tasks = []
        turn.say(_WHAT_IS_MEANT)
    turn.remember(tasks=tuple(tasks), focus=focus, declined=None)


def _replied(turn: Underway, waiting: Waiting, text: str) -> bool:
    task, *rest = turn.memory.tasks
    is_intake = waiting.about.startswith(INTAKE)
    if is_stop(text) or (is_no(text) and not is_intake and waiting.about != "answer"):
        turn.memory = turn.memory.without_tasks()
        turn.say("Very well. I have not done it" + (", nor what was to follow." if rest else "."))
        return True
    if waiting.kind == "approval":
        answered = task.model_copy(update={"approved": True}) if is_yes(text) else None
    elif _is_a_new_job(turn, text):
        answered = None
    elif is_intake:
        model, known = task.arguments.get("model", ""), turn.memory.deployments
        answers = intake.noted(waiting.about.removeprefix(INTAKE), text) | known.get(model, {})
        turn.remember(deployments=known | {model: answers})
        answered = task
    else:
        answered = _with_the_argument(turn, task, waiting, text)
    if answered:
        turn.remember(tasks=(answered, *rest), waiting=None)
    return answered is not None


def _is_a_new_job(turn: Underway, text: str) -> bool:
    world = turn.world()
    route = turn.minds.router.route(turn.read(text, world), world, None)
    is_a_command = skills()[route.skill].first != "" and route.skill != "plan"
    return is_a_command and route.score >= _PLAINLY_A_JOB and len(text.split()) > 2


def _with_the_argument(turn: Underway, task: Task, waiting: Waiting, text: str) -> Task | None:
    world, field = turn.world(), waiting.about
    named = [at for at in waiting.options if at.casefold() == text.casefold()]
    said = turn.read(text, world)
    value = next(iter(named), None) or read_argument(skills()[task.skill], field, said, world)
    if (
        not value
        and field in _AS_TYPED
        and len(text.split()) <= _LONGEST_VALUE
        and not is_yes(text)
    ):
        value = text
    if not value or (field != "answer" and terms.search(r"(not|except)\b", text)):
        return None
    if field == "subject":
        thing = world.named(value)
        field = "model" if thing and thing.has_weights else "tool"
    return task.model_copy(update={"arguments": task.arguments | {field: value}})


def _concerns_the_plan(turn: Underway, text: str) -> bool:
    if (plan := turn.memory.plan) is None or turn.memory.last_skill != "plan":
        return False
    if is_unclear(text):
        turn.say("The plan is unchanged. Say “add” or “drop”, and then what.")
        return True
    model = turn.world().named(turn.memory.focus.model)
    changed = amended(plan, text, model.modality if model else None)
    if changed:
        labelled = any(choice.name == "sensitivity" for choice in plan.metrics)
        turn.remember(plan=(plan := settle(changed, labelled=labelled)))
        tell_plan(turn, plan)
    wanted = is_yes(text) or terms.search(r"(run|start|use) (it|that|this|the plan)\b", text)
    if wanted and may_ask_for_advice(text):
        turn.say("That is for you to judge, so I have not run the plan. Say “run it” to start.")
        return True
    if wanted and not terms.search(r"don.?t|not\b", text):
        why = "I will run the plan as it now stands."
        arguments = {"plan": plan.model_dump(mode="json")}
        names = " ".join(at.name for at in turn.read(text, turn.world()).things)
        turn.do_next(
            Task(skill="audit", text=names, arguments=arguments, chosen_by="user", why=why)
        )
    return bool(changed or turn.memory.tasks)
