"""One turn while it is being made: what has been done and said, and what is remembered."""

import secrets
from collections.abc import Sequence
from typing import Any, Literal

from overread.assistant.mentions import Mentions, mentions_in
from overread.assistant.skills import skills
from overread.assistant.world import World
from overread.domain.conversation import Memory, Sentence, Step, Task, Turn, Waiting
from overread.domain.runs import now
from overread.operations.assisting.minds import Minds
from overread.operations.assisting.requests import Ask
from overread.operations.assisting.surveying import world_of
from overread.operations.operation import Context


class Underway:
    def __init__(self, context: Context, request: Ask, memory: Memory) -> None:
        self.context, self.request, self.memory = context, request, memory
        self.minds = Minds(context)
        self.steps: list[Step] = []
        self.sentences: list[Sentence] = []
        self.withheld = 0

    def world(self) -> World:
        return world_of(self.context.workspace, self.memory.focus)

    def read(self, text: str, world: World) -> Mentions:
        return mentions_in(text, world, self.minds.router.spell)

    def remember(self, **changes: Any) -> None:
        self.memory = self.memory.model_copy(update=changes)

    def attend_to(self, **things: Any) -> None:
        self.remember(focus=self.memory.focus.updated(**things))

    def do_next(self, *tasks: Task) -> None:
        self.remember(tasks=(*tasks, *self.memory.tasks))

    def say(self, text: str | Sentence, run: str | None = None) -> None:
        sentence = Sentence(text=text, run=run) if isinstance(text, str) else text
        self.sentences.append(sentence.model_copy(update={"after_steps": len(self.steps)}))
        self.context.job.reply(sentence)

    def step(self, task: Task, outcome: str, **more: Any) -> Step:
        """One that is running is shown, and then gives way to its outcome."""
        skill = skills()[task.skill]
        own = {
            "specialist": skill.specialist,
            "thought": task.why or f"I will {skill.does}.",
            "operation": skill.first or skill.name,
            "arguments": task.arguments,
            "chosen_by": task.chosen_by,
        }
        step = Step.model_validate(own | {"outcome": outcome} | more)
        if self.steps and self.steps[-1].outcome == "running":
            self.steps.pop()
        self.steps.append(step)
        self.context.job.reply(step)
        return step

    def wait(
        self,
        task: Task,
        kind: Literal["approval", "question"],
        text: str,
        about: str = "",
        options: Sequence[str] = (),
    ) -> None:
        self.do_next(task)
        self.step(task, "waiting")
        self.say(text)
        own = secrets.token_hex(4)
        self.remember(
            waiting=Waiting(kind=kind, id=own, text=text, about=about, options=tuple(options))
        )

    def turn(self) -> Turn:
        first = next(iter(self.steps), None)
        return Turn(
            run=self.context.run_id,
            at=now(),
            conversation=self.request.conversation,
            text=self.request.text,
            answer="\n".join(sentence.text for sentence in self.sentences),
            sentences=tuple(self.sentences),
            steps=tuple(self.steps),
            operation=first.operation if first else None,
            arguments=first.arguments if first else {},
            waiting=self.memory.waiting,
            withheld=self.withheld,
            language_model=self.minds.model.name if self.minds.model else None,
            notes=self.minds.notes,
            memory=self.memory,
        )
