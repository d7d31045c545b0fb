"""What the assistant does, says and remembers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from overread.domain.plan import AuditPlan
from overread.domain.record import Record

Specialist = Literal["master", "audit", "monitor", "explain", "repair"]
ChosenBy = Literal["language_model", "retrieval", "playbook", "user"]


class Focus(Record):
    """What "it" and "this" mean: what is open in the window, or was last spoken of."""

    model: str | None = None
    tool: str | None = None
    data: str | None = None
    case: str | None = None
    run: str | None = None
    candidate: str | None = None

    def updated(self, **newer: Any) -> "Focus":
        newer = {key: at for key, at in newer.items() if at and key in type(self).model_fields}
        # An image belongs to its data set, and "it" is never both a model and another tool.
        stale = {"case": None} if newer.get("data", self.data) != self.data else {}
        if subject := newer.get("model") or newer.get("tool"):
            stale |= {key: None for key in ("model", "tool") if getattr(self, key) != subject}
            if subject not in (self.model, self.tool, self.candidate):
                stale["run"] = None
        return self.model_copy(update=stale | newer)


class Task(Record):
    """One thing that is still to be done."""

    skill: str
    text: str
    """The user's words for it."""
    arguments: dict[str, Any] = Field(default_factory=dict)
    """Those that are settled. The rest are read from the words when its turn comes."""
    chosen_by: ChosenBy = "playbook"
    why: str = ""
    chance: float = 1.0
    """That this is the skill that was meant."""
    is_a_question: bool = False
    """It may have been asked how a thing is done, and not to do it."""
    assumes: bool = False
    """It acts on something that the user did not name."""
    only_if_declined: bool = False
    may_fail: bool = False
    """What follows does not depend on it."""
    then: Literal["before", "after", "test_again", "unseen", "edit", "widen"] | None = None
    """Its part in a playbook."""
    approved: bool = Field(False, exclude=True)
    """Never stored, so an approval cannot outlast the message that gave it."""


class Waiting(Record):
    """What the first task needs from a person."""

    kind: Literal["approval", "question"]
    id: str
    text: str
    about: str = ""
    """The argument or the topic that is asked for."""
    options: tuple[str, ...] = ()


class Sentence(Record):
    text: str
    run: str | None = None
    """The stored run that its figures come from."""
    by: Literal["code", "language_model"] = "code"
    after_steps: int = 0


class Step(Record):
    specialist: Specialist
    thought: str
    operation: str
    arguments: dict[str, Any]
    chosen_by: ChosenBy
    outcome: Literal["planned", "waiting", "running", "done", "failed", "stopped"]
    observation: str = ""
    detail: tuple[str, ...] = ()
    """What the command prints. It may name files, so no language model sees it."""
    run: str | None = None
    pictures: tuple[Path, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    """For questions on a result that is no run of its own: each sentence, with its cue."""

    @property
    def title(self) -> str:
        return f"[{self.specialist}] {self.thought}"


class Memory(Record):
    """It does not grow with the conversation, so nothing is ever cut to fit a prompt."""

    focus: Focus = Focus()
    tasks: tuple[Task, ...] = ()
    waiting: Waiting | None = None
    last_skill: str | None = None
    declined: bool | None = None
    """What the last comparison of performance showed."""
    baseline: str | None = None
    """The audit with which the next is to be compared."""
    deployments: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By model, the user's answers on where it is used."""
    plan: AuditPlan | None = None
    """The last that was proposed, until it is run."""

    def without_tasks(self) -> "Memory":
        return self.model_copy(update={"tasks": (), "waiting": None})


class Turn(Record):
    run: str
    at: str
    conversation: str
    text: str
    answer: str
    sentences: tuple[Sentence, ...]
    steps: tuple[Step, ...]
    operation: str | None
    arguments: dict[str, Any]
    """Both are of the first step."""
    waiting: Waiting | None
    withheld: int
    """Sentences of the language model's that failed the check."""
    language_model: str | None
    notes: tuple[str, ...]
    memory: Memory

    def lines(self) -> Iterator[str]:
        for step in self.steps:
            yield f"{step.title} ({step.outcome})"
            yield from (f"    {picture}" for picture in step.pictures)
        yield self.answer
        yield from self.closing_lines()

    def closing_lines(self) -> Iterator[str]:
        if runs := dict.fromkeys(at.run for at in self.sentences if at.run):
            yield f"Figures from run {', '.join(runs)}."
        if self.waiting and self.waiting.options:
            yield f"Reply with one of: {'; '.join(self.waiting.options)}."
        yield from (f"Note: {note}" for note in self.remarks())

    def remarks(self) -> Iterator[str]:
        if self.withheld:
            yield "The language model's own wording failed the check, and is not shown."
        yield from self.notes
