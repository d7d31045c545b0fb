"""The wishes that are met with words: questions on a run, definitions, help and refusals."""

from collections.abc import Callable

from overread.assistant import follow_up, terms
from overread.assistant.facts import Fact
from overread.assistant.mentions import Mentions
from overread.domain import catalogue
from overread.domain.acceptance import Acceptance
from overread.domain.audit_run import Audit
from overread.domain.comparison import Comparison
from overread.domain.conversation import Task, Turn
from overread.domain.decline import Decline
from overread.domain.drift import Drift
from overread.domain.explanation import Explanation
from overread.domain.monitoring import Monitoring
from overread.domain.record import Record
from overread.domain.repair import Repair
from overread.domain.trained import TrainedModel
from overread.domain.wording import count
from overread.operations.assisting.requests import ASK
from overread.operations.assisting.telling import facts_in
from overread.operations.assisting.underway import Underway
from overread.operations.real_shift.stored import stored_comparison
from overread.operations.shortcuts.checked import DataChecked
from overread_resources import read_toml

_STORED: dict[str, type[Record]] = {
    "audit": Audit,
    "accept": Acceptance,
    "decline": Decline,
    "drift": Drift,
    "repair": Repair,
    "train": TrainedModel,
    "explain": Explanation,
    "compare-models": Comparison,
    "monitor": Monitoring,
    "shortcuts": DataChecked,
}


def _follow_up(turn: Underway, task: Task, said: Mentions) -> None:
    run, world = task.arguments["run"], turn.world()
    if turn.request.dry_run:
        turn.step(task, "planned")
        turn.say(f"I would answer from run {run}.")
        return
    turn.step(task, "running")
    facts = _facts_of_run(turn, run)
    if not facts:
        turn.step(task, "failed", observation=(fault := f"Run {run} has no results to ask about."))
        turn.say(fault)
        return
    past = world.run(run)
    subject = world.named(past.subject if past else None)
    about = (said.plain, facts, run, subject.modality if subject else None)
    answer = turn.minds.consult(
        lambda model: follow_up.answer(*about, model, turn.minds.router.embed)
    )
    turn.withheld += answer.withheld
    turn.step(task, "done", run=run, observation=f"Searched {count(len(facts), 'stored fact')}.")
    last = turn.memory.focus.tool or turn.memory.focus.model
    turn.say(f"From {past or f'the last result for {last}'}:")
    for sentence in answer.sentences:
        turn.say(sentence)
    kind = "model" if subject and subject.has_weights else "tool"
    turn.attend_to(**{kind: subject.name if subject else None}, run=run)


def _facts_of_run(turn: Underway, run: str) -> list[Fact]:
    workspace = turn.context.workspace
    kind = next((at.operation for at in workspace.runs.all() if at.id == run), "")
    if kind == ASK or run == turn.context.run_id:
        steps = workspace.runs.result(run, ASK, Turn).steps if kind else turn.steps
        last = next((step.facts for step in reversed(steps) if step.facts), ())
        return [Fact(text, cue=cue) for text, cue in last]
    if kind == "compare-data":
        return facts_in(stored_comparison(workspace, run))
    return facts_in(workspace.runs.result(run, kind, _STORED[kind])) if kind in _STORED else []


def _define(turn: Underway, task: Task, said: Mentions) -> None:
    metrics = [catalogue.metric(at) for at in terms.metrics_in(said.plain)]
    shifts = [catalogue.shift(at) for at in terms.shifts_in(said.plain, None)]
    turn.step(task, "planned" if turn.request.dry_run else "done")
    for metric in metrics:
        turn.say(f"{metric.title}: {metric.description}")
    for shift in shifts:
        turn.say(f"{shift.title}: {shift.description} {shift.cause}")
    if not (metrics or shifts):
        turn.say("I know no metric or shift of that name. Ask me to list them all.")


def _in_fixed_words(turn: Underway, task: Task, said: Mentions) -> None:
    turn.say(read_toml("prompts/assistant.toml")["words"][task.skill])


ANSWERS: dict[str, Callable[[Underway, Task, Mentions], None]] = {
    "follow_up": _follow_up,
    "define": _define,
    **dict.fromkeys(("help", "off_topic", "diagnose"), _in_fixed_words),
}
