"""The questions that the assistant puts, one at a time."""

from overread.assistant import intake
from overread.assistant.mentions import Mentions
from overread.assistant.skills import skills
from overread.assistant.world import Kind, World
from overread.audit.reading import read_brief
from overread.audit.stated_levels import stated_levels
from overread.domain.conversation import Task
from overread.domain.errors import InputError
from overread.domain.plan import Brief
from overread.domain.wording import count, join, label_text
from overread.operations.assisting.receiving import INTAKE
from overread.operations.assisting.underway import Underway
from overread.operations.planning import Plan, brief_for
from overread_resources import read_toml

_OFFERED: dict[str, tuple[Kind, ...]] = {
    "model": ("model",),
    "against": ("model", "candidate"),
    "subject": ("model", "tool"),
    "tool": ("tool", "model"),
    "any_tool": ("tool", "model"),
    "candidate": ("candidate",),
    **dict.fromkeys(("data", "old_data", "new_data", "current_data"), ("data",)),
}


def ask_for(turn: Underway, task: Task, field: str, said: Mentions, world: World) -> None:
    kind = skills()[task.skill].kind_of(field).partition(".")[0]
    question = read_toml("prompts/assistant.toml")["questions"].get(kind, f"Which {field}?")
    options = [thing.name for thing in world.of_kind(*_OFFERED.get(kind, ()))]
    if kind == "model" and (tools := [at.name for at in said.things if at.kind == "tool"]):
        question = (
            f"{tools[0]} is known only by its results, and this job needs a model's own file. I "
            f"can monitor it, or test it against labels. If you meant another: {question.lower()}"
        )
    if kind in _OFFERED and not options:
        question += " The workspace has none yet, so add one first."
    turn.wait(task, "question", question, field, options)


def with_a_description(turn: Underway, task: Task, said: Mentions) -> Task | None:
    """An audit or a plan, with all that is known of the place of use; None if that must wait."""
    arguments = task.arguments
    if task.skill not in ("audit", "plan") or "plan" in arguments or task.then:
        return task
    if task.skill == "audit" and "context" in arguments:
        return task
    own = intake.without_identifiers(said.without_files)
    if arguments.get("shift") or arguments.get("scenario"):
        levels = stated_levels(own)
        shifts = [
            f"{at}={levels[at]:g}" if at in levels else at for at in arguments.get("shift", ())
        ]
        return _with(task, context=own, shift=shifts)
    try:
        brief, scanners, use = _read(turn, task, own)
    except InputError:  # The operation will say what is wrong.
        return _with(task, context=own)
    # What this request says outranks what was answered for an earlier one.
    kept = turn.memory.deployments.get(arguments.get("model", ""), {})
    covered = _covered(brief, own)
    answers = {topic: answer for topic, answer in kept.items() if topic not in covered}
    # The scanners' names come from headers, and so are kept from the language model.
    several = "The images come from several scanners." * (scanners > 1)
    text = "\n".join(filter(None, (own, *answers.values(), use, several)))
    known = {*_covered(brief, text), *answers, *["equipment"] * bool(scanners)}
    may_ask = task.skill == "audit" and task.chosen_by != "playbook" and not turn.context.approved
    if may_ask and not turn.request.dry_run and (question := intake.next_question(known)):
        if not kept:
            turn.say(_what_was_read(brief, scanners))
        turn.wait(task, "question", question.text, INTAKE + question.topic, question.options)
        return None
    if told := " ".join(answers.values()).strip():
        turn.say(f"I am going by what you told me: {told}")
    return _with(task, context=text, single_agent=turn.request.single_agent)


def _with(task: Task, **more: object) -> Task:
    given = {name: value for name, value in (task.arguments | more).items() if value}
    return task.model_copy(update={"arguments": given})


def _covered(brief: Brief, text: str) -> set[str]:
    """The topics of the intake that need no question."""
    reading = read_brief(brief.model_copy(update={"context": text}))
    settled = {
        "worse_error": reading.costs is not None,
        "probabilities": "probabilities" in {*reading.stated, *reading.denied},
    }
    return intake.topics_in(text) | {at for at in settled if settled[at] or not brief.labelled}


def _read(turn: Underway, task: Task, text: str) -> tuple[Brief, int, str]:
    """The brief, how many scanners the headers name, and the card's intended use."""
    workspace = turn.context.workspace
    names = {at: task.arguments[at] for at in ("model", "data", "split") if at in task.arguments}
    brief = brief_for(workspace, Plan(context=text, **names))
    cases = workspace.datasets.cases(names["data"]) if "data" in names else []
    scanners = {case.image.scanner or case.image.scanner_model for case in cases} - {""}
    use = workspace.tools.get(names["model"]).card.intended_use if "model" in names else ""
    return brief, len(scanners), use


def _what_was_read(brief: Brief, scanners: int) -> str:
    findings = join([label_text(name) for name in brief.findings])
    labels = "The studies have no labels"
    if brief.prevalence is not None:
        labels = f"The rarest class has {brief.prevalence:.0%} of the labelled images"
    headers = (
        f"the headers name {count(scanners, 'scanner')}" if scanners else "no scanner is named"
    )
    return (
        f"By its card, this is a {brief.task} model for {findings}, of the modality "
        f"'{brief.modality}'. {labels}, and {headers}. To go straight on, say “skip all”."
    )
