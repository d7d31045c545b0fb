"""An operation's result as an observation: a step to fold open, and sentences for the user."""

from collections.abc import Mapping
from typing import Any

from overread.assistant.facts import Fact, facts_of
from overread.domain import catalogue, wording
from overread.domain.conversation import Task
from overread.domain.explanation_wording import finding_text
from overread.domain.monitoring import Monitoring
from overread.domain.plan import AuditPlan
from overread.domain.rate_wording import selection_text
from overread.domain.record import Record
from overread.domain.strata import FACTOR_TITLES
from overread.operations.assisting.pictures import pictures_of
from overread.operations.assisting.underway import Underway
from overread.operations.explaining.locating import Findings
from overread.operations.printing import lines

_LINES_SAID, _LINES_KEPT = 24, 200
_ONLY_A_CALL = "This is what the model reports, and is no diagnosis."
_REMOVALS = ("model remove", "data remove", "tool remove")


def tell(turn: Underway, task: Task, result: Record) -> None:
    printed = [line for text in lines(result) for line in text.splitlines()]
    facts, own = facts_in(result), getattr(result, "run", None)
    # A result that is no run of its own is kept in this turn's.
    run, subject = own or turn.context.run_id, _subject(turn, task, result)
    said = [fact.text for fact in facts if fact.leads]
    turn.step(
        task,
        "done",
        observation=next(iter(said or printed), ""),
        detail=tuple(printed[:_LINES_KEPT]),
        facts=tuple((fact.text, fact.cue) for fact in facts if subject and not own),
        run=run,
        pictures=pictures_of(turn.context, result, len(turn.steps)),
    )
    if isinstance(result, AuditPlan):
        turn.remember(plan=result)
        tell_plan(turn, result)
    else:
        if said and subject:
            turn.say(f"{subject}:")
        for text in said or [_opening(printed)]:
            turn.say(text, run)
    if said and (report := getattr(result, "report", None)):
        turn.say(f"The signed report is at {report}.")
    _attend(turn, task, result, run if own or (subject and facts) else None)


def facts_in(result: Record) -> list[Fact]:
    """Failing any better, its printed paragraphs, each whole so that a figure keeps its heading."""
    if facts := _findings(result) if type(result) is Findings else list(facts_of(result)):
        return facts
    paragraphs = [] if isinstance(result, AuditPlan) else "\n".join(lines(result)).split("\n\n")
    return [Fact(text.strip()) for text in paragraphs[:_LINES_SAID] if text.strip()]


def _subject(turn: Underway, task: Task, result: Record) -> str:
    """What the figures are of, which they must never be read without."""
    given = task.arguments
    if past := turn.world().run(given.get("run")):
        return wording.capitalised(str(past))
    names = [given[at] for at in ("model", "tool", "against") if at in given]
    places = [given[at] for at in ("case", "data", "target", "new_data") if at in given]
    split = f", split {given['split']}" if "split" in given else ""
    scope = _scope(given, result) if isinstance(result, Monitoring) else ""
    return " on ".join(filter(None, (wording.join(names), ", ".join(places)))) + split + scope


def _scope(given: Mapping[str, Any], result: Monitoring) -> str:
    parts = [selection_text(result) if result.where else "over all its studies"]
    if result.split and not result.where:
        parts.append(f"split by {FACTOR_TITLES[result.split].lower()}")
    if "finding" in given:
        parts.append(f"for {wording.label_text(given['finding'])}")
    if "as_of" in given:
        parts.append(f"as of {given['as_of']}")
    return "".join(f", {part}" for part in parts)


def tell_plan(turn: Underway, plan: AuditPlan) -> None:
    metrics = wording.join([wording.metric_title(at) for at in plan.metrics])
    shifts = "; ".join(catalogue.shift(at.name).title for at in plan.shifts)
    turn.say(f"{wording.WORSE_ERROR_WORDS[plan.worse_error]} I would measure {metrics}.")
    turn.say(f"I would test: {shifts}.")
    turn.say(f"{wording.planner_text(plan)} You can add or drop any of these, or say “run it”.")


def _findings(result: Findings) -> list[Fact]:
    flagged = [at for at in result.findings if at.flagged]
    told = flagged or sorted(result.findings, key=lambda at: -at.score)[:1]
    facts = [Fact(finding_text(at), at in told, "where, how sure") for at in result.findings]
    return [*facts, *(Fact(note, True) for note in (*result.notes, _ONLY_A_CALL))]


def _opening(printed: list[str]) -> str:
    more = ["The rest is in the step's detail."] * (len(printed) > _LINES_SAID)
    return "\n".join([*printed[:_LINES_SAID], *more]).strip() or "Done."


def _attend(turn: Underway, task: Task, result: Record, run: str | None) -> None:
    turn.remember(last_skill=task.skill)
    named = {at: task.arguments.get(at) for at in ("model", "tool", "data", "case")}
    if task.skill not in _REMOVALS and (name := task.arguments.get("name")):
        kind = {"data": "data", "tool": "tool", "model": "model", "train": "model"}
        named[kind.get(task.skill.split()[0], "candidate")] = name
    turn.attend_to(**named, run=run)
    if "plan" in task.arguments:
        turn.remember(plan=None)
