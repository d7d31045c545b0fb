"""Planning with a language model, which reads and chooses inside the limits that the rules set."""

import textwrap
from collections.abc import Generator, Iterator, Sequence
from typing import TypeVar

from overread.audit import rule_planner
from overread.audit.error_costs import ErrorCosts, mentions_errors
from overread.audit.plan_checks import settle
from overread.audit.planner_questions import Opinion, Questions
from overread.audit.reading import holds_denial, phrases, read_brief
from overread.audit.rule_planner import Choice, distinct, in_turns
from overread.audit.rules import selection_rules
from overread.domain import catalogue
from overread.domain.plan import AuditPlan, Brief, MetricChoice, ShiftChoice
from overread.language.errors import LanguageModelUnavailable
from overread.language.model import LanguageModel

Result = TypeVar("Result")
Progress = Generator[tuple[str, float], None, Result]

_DESCRIPTION_TOKENS = 240
_MOST_PHRASES = 10
_PICKS_PER_CIRCUMSTANCE = 2
_REQUIRED_SHIFTS = 6
_REJECTED_REASONS_BEFORE_STOPPING = 3


def plan_with_model(brief: Brief, model: LanguageModel) -> Iterator[tuple[str, float] | AuditPlan]:
    """Yield (message, fraction done) between questions, and last the plan."""
    yield "Reading the description", 0.0
    model.forget()
    planner = _Planner(brief, model)
    yield from planner.read_topics()
    costs = yield from planner.read_costs()
    shifts = yield from planner.choose_shifts()
    metrics = yield from planner.choose_metrics(costs)
    shifts = yield from planner.word_reasons(shifts)
    plan = AuditPlan(
        context=brief.context,
        planner="llm",
        planner_note=planner.note(),
        worse_error=costs.worse,
        metrics=tuple(metrics),
        shifts=tuple(shifts),
    )
    yield settle(plan, labelled=brief.labelled)


class _Planner:
    def __init__(self, brief: Brief, model: LanguageModel) -> None:
        self._brief = brief
        self._model = model
        self._rules = selection_rules()
        self._reading = read_brief(brief)
        self._questions = Questions(model, self._reading, brief.task)
        self._notes = [f"Planned with the language model {model.name}."]
        start = model.shorten(brief.context, _DESCRIPTION_TOKENS)
        self._phrases = phrases(start)[:_MOST_PHRASES]
        if start != brief.context or len(phrases(start)) > _MOST_PHRASES:
            self._notes.append(
                "The description is long, so it was shortened for the model; "
                "the rules read all of it."
            )
        # Small models overlook a "no", so such phrases are left to the rules.
        self._affirmed = [
            phrase
            for phrase in self._phrases
            if not (holds_denial(phrase) or mentions_errors(phrase))
        ]
        self._inferred: dict[str, str] = {}
        """What the model alone read in the description, each with its phrase."""
        self._overruled: str | None = None

    def note(self) -> str:
        faults = len(self._questions.faults)
        unusable = [f"{faults} of its replies could not be used."] if faults else []
        return " ".join([*self._notes, *unusable])

    def read_topics(self) -> Progress[None]:
        known = {*self._reading.stated, *self._reading.denied}
        for done, phrase in enumerate(self._affirmed):
            yield "Reading the description", 0.25 * done / len(self._affirmed)
            topic = self._questions.topic_of(phrase)
            if topic and topic not in known:
                self._inferred.setdefault(topic, phrase)

    def read_costs(self) -> Progress[ErrorCosts]:
        read = {}
        for done, phrase in enumerate(self._phrases):
            yield "Weighing misses against false flags", 0.25 + 0.1 * done / len(self._phrases)
            if worse := self._questions.worse_error_in(phrase):
                read[worse] = phrase
        stated = self._reading.costs
        if len(read) != 1:
            return stated or ErrorCosts("equal")
        ((worse, phrase),) = read.items()
        if stated is None:
            self._inferred[worse] = phrase
            return ErrorCosts(worse)
        if stated.worse != worse:
            self._overruled = stated.worse
            self._notes.append(
                "The model misread which error is worse, and the rules overruled it."
            )
        return stated

    def choose_shifts(self) -> Progress[list[ShiftChoice]]:
        """What the rules require, the model's picks, its next best to fill up, then scenarios."""
        settings = {
            topic: phrase
            for topic, phrase in (self._reading.stated | self._inferred).items()
            if topic in self._rules.circumstances
        }
        asked = list(settings)[: self._rules.most_shifts]
        picks = []
        for done, topic in enumerate(asked):
            yield "Choosing shifts", 0.35 + 0.25 * done / len(asked)
            picks.append(self._pick_shifts(topic, _brief_quote(settings[topic])))
        picked = in_turns(picks)
        by_name = {choice.name: choice for choice in picked}
        chosen = distinct([*(by_name.get(c.name, c) for c in self._required_shifts()), *picked])
        scenarios = [
            self._credited(choice, topic) if topic in self._inferred else choice
            for topic, choice in rule_planner.linked_scenarios(settings, self._reading).items()
        ]
        chosen = chosen[: self._rules.most_shifts - len(scenarios)]

        yield "Choosing shifts", 0.6
        chosen += self._fill_up(chosen, asked)
        if not any(choice.chosen_by == "llm" for choice in chosen):
            cause = self._questions.faults[-1] if self._questions.faults else "it chose no shift"
            raise LanguageModelUnavailable(f"{self._model.name} gave no usable plan: {cause}.")
        return [*chosen, *scenarios]

    def choose_metrics(self, costs: ErrorCosts) -> Progress[list[MetricChoice]]:
        topics = self._reading.stated | self._inferred
        needs = rule_planner.metric_needs(self._brief, _without_errors(topics), costs)
        chosen = []
        for done, need in enumerate(needs):
            yield "Choosing metrics", 0.65 + 0.1 * done / len(needs)
            rule = self._rules.metric_rules[need]
            offered = rule.metrics | rule.optional
            pick = None
            if rule.label and len(offered) > 1 and need != self._overruled:
                pick = self._questions.metric_for(rule.label, list(offered))
            for name, reason in offered.items():
                choice = rule_planner.metric_choice(name, reason, costs)
                if name == pick or (name in rule.metrics and need in self._inferred):
                    chosen.append(self._credited(choice, need))
                elif name in rule.metrics:
                    chosen.append(choice)
        return distinct(chosen)

    def word_reasons(self, shifts: Sequence[ShiftChoice]) -> Progress[list[ShiftChoice]]:
        settings = {
            fact: _brief_quote(phrase)
            for topic, phrase in self._reading.stated.items()
            if topic in self._rules.circumstances
            for fact in self._rules.circumstances[topic].shifts.values()
        }
        worded = list(shifts)
        rejected_in_a_row = 0
        for at, choice in enumerate(shifts):
            if choice.reason not in settings:
                continue
            if rejected_in_a_row == _REJECTED_REASONS_BEFORE_STOPPING:
                break
            yield "Writing the reasons", 0.75 + 0.25 * at / len(shifts)
            reason = self._questions.reason_for(settings[choice.reason], choice.reason)
            rejected_in_a_row = 0 if reason else rejected_in_a_row + 1
            if reason:
                worded[at] = choice.model_copy(update={"reason": reason, "reason_by": "llm"})
        return worded

    def _pick_shifts(self, topic: str, phrase: str) -> list[ShiftChoice]:
        links = rule_planner.linked_shifts(topic, self._reading)
        opinion = self._questions.shifts_for(f"{phrase} ({self._rules.circumstances[topic].label})")
        # Taking all that is on offer is no choice, unless the model found the circumstance too.
        room = len(links) if topic in self._inferred else len(links) - 1
        best = _best_first(links, opinion)[: min(_PICKS_PER_CIRCUMSTANCE, room)]
        picks = [self._credited(choice, topic) for choice in best]
        if opinion.sure_of and opinion.sure_of not in {link.name for link in links}:
            cause = catalogue.shift(opinion.sure_of).cause
            extra = rule_planner.shift_choice(opinion.sure_of, f"Suggested by “{phrase}”. {cause}")
            picks.append(self._credited(extra))
        return picks

    def _required_shifts(self) -> list[ShiftChoice]:
        links = [rule_planner.linked_shifts(topic, self._reading) for topic in self._reading.stated]
        general = rule_planner.general_shifts(self._reading)
        return distinct([*in_turns(links), *general])[:_REQUIRED_SHIFTS]

    def _fill_up(self, chosen: list[ShiftChoice], topics: list[str]) -> list[ShiftChoice]:
        room = self._rules.usual_shifts - len(chosen)
        if room <= 0:
            return []
        links = [
            rule_planner.linked_shifts(topic, self._reading)
            for topic in topics
            if topic not in self._inferred
        ]
        offered = [*chosen, *in_turns(links), *rule_planner.general_shifts(self._reading)]
        left = distinct(offered)[len(chosen) :]
        if len(left) > room:
            images = self._rules.modalities[self._reading.modality].title
            setting = ", ".join(self._affirmed) or f"{images} in everyday practice"
            if best := _best_first(left, self._questions.shifts_for(setting)):
                return [self._credited(choice) for choice in best[:room]]
        return left[:room]

    def _credited(self, choice: Choice, topic: str = "") -> Choice:
        """As chosen by the model. Where that rests on its reading alone, the reason says so."""
        reason = choice.reason
        if topic in self._inferred:
            quote = _brief_quote(self._inferred[topic])
            reason = f"Inferred by the language model from “{quote}”. {reason}"
        return choice.model_copy(update={"chosen_by": "llm", "reason": reason})


def _best_first(choices: Sequence[ShiftChoice], opinion: Opinion) -> list[ShiftChoice]:
    """Nothing when the model has no preference among them."""
    lifts = {choice.name: opinion.lifts.get(choice.name, 0.0) for choice in choices}
    if not opinion.lifts or (len(choices) > 1 and len(set(lifts.values())) == 1):
        return []
    return sorted(choices, key=lambda choice: -lifts[choice.name])


def _without_errors(topics: dict[str, str]) -> list[str]:
    return [topic for topic in topics if topic not in ("miss", "false_flag")]


def _brief_quote(phrase: str) -> str:
    return textwrap.shorten(phrase, 120, placeholder="…")
