"""The small closed questions that the planner puts to a language model.

Questions of one kind differ only in their last line, so the model reads their examples once.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from overread.audit.reading import Reading
from overread.audit.reason_checks import LONGEST_REASON, is_sound_reason
from overread.audit.rules import selection_rules
from overread.domain import catalogue
from overread.domain.plan import WorseError
from overread.language.errors import UnusableReply
from overread.language.model import LanguageModel, Message
from overread.language.schema import OneOf, Text
from overread_resources import read_toml

# A small model names some answer for anything. One counts only if it is both likely, and much
# likelier than after a question that says nothing.
_SURE = math.log(0.7)
_SURE_LIFT = math.log(9)
# Keeps an answer that a model all but rules out from winning on lift alone.
_LEAST_BASE_RATE = 0.01

_WISHES: dict[str, WorseError | None] = {
    "find every case": "miss",
    "avoid false alarms": "false_flag",
    "other topic": None,
}


@dataclass(frozen=True)
class Opinion:
    lifts: Mapping[str, float]
    """For each option, the log of how much likelier the question made it."""
    sure_of: str | None = None


class Questions:
    """Each method gives an empty answer for an unusable reply, and records the fault."""

    def __init__(self, model: LanguageModel, reading: Reading, task: str) -> None:
        self.faults: list[str] = []
        self._model = model
        self._reading = reading
        self._topics = selection_rules().topics(reading.modality, task)
        self._images = selection_rules().modalities[reading.modality].title
        self._prompts = read_toml("prompts/planning.toml")
        self._base_rates: dict[str, dict[str, float]] = {}

    def topic_of(self, phrase: str) -> str | None:
        names = {topic.label: name for name, topic in self._topics.items()}
        examples = [(topic.example, topic.label) for topic in self._topics.values()]
        return names.get(self._opinion("topic", examples, phrase).sure_of or "")

    def worse_error_in(self, phrase: str) -> WorseError | None:
        messages = self._messages("wish", self._prompts["wish"]["examples"], phrase)
        try:
            weights = self._model.weigh(messages, "wish", OneOf(tuple(_WISHES)))
        except UnusableReply as fault:
            self.faults.append(str(fault))
            return None
        return next((_WISHES[wish] for wish in weights if weights[wish] >= _SURE), None)

    def shifts_for(self, setting: str) -> Opinion:
        examples = [(catalogue.shift(name).cause, name) for name in self._reading.possible_shifts]
        return self._opinion("shift", examples, setting)

    def metric_for(self, need: str, options: Sequence[str]) -> str | None:
        lines = [f"{name}: {catalogue.metric(name).description}" for name in options]
        return self._ask("metric", "\n".join([f"Need: {need}", *lines]), OneOf(tuple(options)))

    def reason_for(self, setting: str, fact: str) -> str | None:
        question = f"Setting: {setting}\nFact: {fact}"
        reason = (self._ask("reason", question, Text(LONGEST_REASON)) or "").strip()
        return reason if is_sound_reason(reason, fact, setting) else None

    def _ask(self, kind: str, question: str, field: OneOf | Text) -> str | None:
        messages = self._messages(kind, self._prompts[kind]["examples"], question)
        try:
            return self._model.ask(messages, {kind: field})[kind]
        except UnusableReply as fault:
            self.faults.append(str(fault))
            return None

    def _opinion(self, kind: str, examples: Sequence[tuple[str, str]], question: str) -> Opinion:
        choice = OneOf(tuple(answer for _, answer in examples))

        def weigh(text: str) -> dict[str, float]:
            return self._model.weigh(self._messages(kind, examples, text), kind, choice)

        try:
            if kind not in self._base_rates:
                neutral = [
                    text.format(images=self._images) for text in self._prompts[kind]["neutral"]
                ]
                self._base_rates[kind] = _mean_probabilities([weigh(text) for text in neutral])
            weights = weigh(question)
        except UnusableReply as fault:
            self.faults.append(str(fault))
            return Opinion({})
        lifts = {
            option: weights[option] - math.log(max(rate, _LEAST_BASE_RATE))
            for option, rate in self._base_rates[kind].items()
        }
        best = max(weights, key=weights.__getitem__)
        return Opinion(
            lifts, best if weights[best] >= _SURE and lifts[best] >= _SURE_LIFT else None
        )

    def _messages(
        self, kind: str, examples: Iterable[Sequence[str]], question: str
    ) -> list[Message]:
        instruction = self._prompts[kind]["instruction"].format(images=self._images)
        messages = [Message("system", instruction)]
        for asked, answer in examples:
            messages += [Message("user", asked), Message("assistant", json.dumps({kind: answer}))]
        return [*messages, Message("user", question)]


def _mean_probabilities(answers: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {
        option: sum(math.exp(answer[option]) for answer in answers) / len(answers)
        for option in answers[0]
    }
