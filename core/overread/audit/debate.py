"""A proposed plan is criticised and amended, until nothing is raised or the rounds run out."""

from collections.abc import Mapping
from itertools import count

from overread.audit import rule_planner
from overread.audit.critic import NOTHING, Case, Critic
from overread.audit.error_costs import ErrorCosts
from overread.audit.plan_checks import settle
from overread.audit.rules import selection_rules
from overread.audit.stated_levels import stated_levels
from overread.domain import catalogue
from overread.domain.plan import AuditPlan, Brief, Chooser, Remark, ShiftChoice, Speaker, WorseError
from overread.domain.wording import WORSE_ERROR_WORDS, join, metric_title
from overread.language.choosing import opinion
from overread.language.model import LanguageModel
from overread.language.retrieval import Embed, Match
from overread_resources import read_toml

MOST_ROUNDS = 2
_OBJECTIONS_A_ROUND, _EXAMPLES_OF_EACH = 4, 3
# A weight of the critic's, and a log probability of the mediator's, as logits.
_PER_WEIGHT, _SAY_OF_THE_MODEL = 10.0, 0.4
_ERRORS: dict[str, WorseError] = {"miss": "miss", "false_flag": "false_flag"}
_PLAINLY_A_NEED = 0.5
# A sentence that weighs one error against the other is also much like one that calls them equal.
_TOWARD_AN_ERROR = 0.08


def debated(
    proposal: AuditPlan, brief: Brief, model: LanguageModel | None, embed: Embed | None
) -> AuditPlan:
    """Without a model, the critic's weights decide alone."""
    return _Debate(proposal, brief, model, Critic(brief, embed)).held()


class _Debate:
    def __init__(
        self, plan: AuditPlan, brief: Brief, model: LanguageModel | None, critic: Critic
    ) -> None:
        self._plan, self._brief, self._model, self._critic = plan, brief, model, critic
        self._prompts = read_toml("prompts/planning.toml")["mediator"]
        self._remarks: list[Remark] = []
        self._settled: set[str] = set()
        self._round = 1

    def held(self) -> AuditPlan:
        self._over_metrics()
        self._say("proposer", "shifts", f"Test {_titles(self._plan.shifts)}.", self._plan.planner)
        for self._round in count(1):
            raised = [
                at
                for at in self._critic.missing_shifts(self._plan)
                if at.shift not in self._settled
            ]
            if not raised:
                self._say("critic", "shifts", "I ask for no further shift.")
                break
            for case in raised[:_OBJECTIONS_A_ROUND]:
                self._hear(case)
            if self._round == MOST_ROUNDS:
                if unheard := raised[_OBJECTIONS_A_ROUND:]:
                    names = join([_title(at.shift) for at in unheard])
                    self._say("mediator", "shifts", f"The rounds are over. Not heard: {names}.")
                break
        self._over_levels()
        plan = self._plan.model_copy(update={"debate": tuple(self._remarks)})
        return settle(plan, labelled=self._brief.labelled)

    def _over_metrics(self) -> None:
        plan, reading = self._plan, self._critic.reading
        names = join([metric_title(at) for at in plan.metrics])
        proposal = f"{WORSE_ERROR_WORDS[plan.worse_error]} Measure {names}."
        self._say("proposer", "metrics", proposal, plan.planner)
        costs, topics = reading.costs or self._worse_error(), list(reading.stated)
        if (found := self._critic.likest("needs")) and self._brief.labelled:
            need, score = next(iter(found[1].scores.items()))
            if need not in (NOTHING, *topics, *reading.denied) and score >= _PLAINLY_A_NEED:
                label = selection_rules().metric_rules[need].label
                self._say("critic", "metrics", f"“{found[0]}” suggests {label}.")
                topics.append(need)
        called_for = rule_planner.metrics_for(self._brief, topics, costs)
        # The proposer's metrics for an error that is not the worse one go with that reading.
        kept = plan.metrics if costs.worse == plan.worse_error else ()
        if any(at.name == "average_precision" for at in called_for):
            kept = tuple(at for at in kept if at.name != "accuracy")
        changes = {"metrics": tuple(rule_planner.distinct([*kept, *called_for]))}
        amended = plan.model_copy(update=changes | {"worse_error": costs.worse})
        self._plan = settle(amended, labelled=self._brief.labelled)
        before, after = ({metric_title(at) for at in it.metrics} for it in (plan, self._plan))
        for verb, names_of in (("Added", after - before), ("Dropped", before - after)):
            if names_of:
                self._say("mediator", "metrics", f"{verb}, by the rules: {join(sorted(names_of))}.")
        if before == after:
            self._say("critic", "metrics", "The metrics meet the rules, for these data.")

    def _worse_error(self) -> ErrorCosts:
        """Where the description does not say it outright."""
        proposed, found = self._plan.worse_error, self._critic.likest("errors")
        if found is None:
            return ErrorCosts(proposed)
        sentence, match = found
        scores = {
            name: at + _TOWARD_AN_ERROR * (name in _ERRORS) for name, at in match.scores.items()
        }
        read = _ERRORS.get(max(scores, key=scores.__getitem__), "equal")
        if read == proposed:
            return ErrorCosts(proposed)
        self._say("critic", "metrics", f"From “{sentence}”: {WORSE_ERROR_WORDS[read]}")
        answers = self._prompts["errors"]
        best, by = self._mediate("error", answers, scores, match, sentence)
        worse = _ERRORS.get(best, "equal")
        self._say("mediator", "metrics", WORSE_ERROR_WORDS[worse], by)
        return ErrorCosts(worse)

    def _hear(self, case: Case) -> None:
        self._settled.add(case.shift)
        self._say("critic", "shifts", f"{_title(case.shift)} is missing. {case.reason}")
        shifts, new = list(self._plan.shifts), rule_planner.shift_choice(case.shift, case.reason)
        single = [at for at in shifts if not catalogue.shift(at.name).steps]
        if len(shifts) < selection_rules().most_shifts:
            self._say("mediator", "shifts", "Upheld, as there is room.")
        else:
            # The last are there to fill the plan up.
            weakest = min(reversed(single), key=lambda at: self._critic.weight_of(at.name))
            self._say("proposer", "shifts", f"The plan is full. {_title(weakest.name)} would go.")
            weights = {name: self._critic.weight_of(name) for name in (case.shift, weakest.name)}
            answers = {name: _title(name).lower() for name in weights}
            match = self._critic.match("shifts", case.phrase)
            best, by = self._mediate("change", answers, weights, match, case.phrase)
            if best != case.shift:
                self._say("mediator", "shifts", f"Dismissed: {answers[best]} stays.", by)
                return
            self._say("mediator", "shifts", f"Upheld: {answers[weakest.name]} makes way.", by)
            self._settled.add(weakest.name)
            shifts.remove(weakest)
            single.remove(weakest)
            new = new.model_copy(update={"chosen_by": by})
        shifts.insert(len(single), new)
        self._plan = self._plan.model_copy(update={"shifts": tuple(shifts)})

    def _over_levels(self) -> None:
        stated, shifts = stated_levels(self._brief.context), []
        for choice in self._plan.shifts:
            info, level = catalogue.shift(choice.name), stated.get(choice.name)
            levels = choice.levels or info.levels
            if level is not None and level not in levels:
                text = f"The description states {info.condition_text(level)}, which is not tested."
                self._say("critic", "shifts", text)
                self._say("mediator", "shifts", "Upheld: that level is added.")
                levels = (*levels, level)
            shifts.append(choice.model_copy(update={"levels": levels}))
        self._plan = self._plan.model_copy(update={"shifts": tuple(shifts)})

    def _mediate(
        self,
        kind: str,
        answers: Mapping[str, str],
        weights: Mapping[str, float],
        match: Match,
        text: str,
    ) -> tuple[str, Chooser]:
        examples = {at: match.nearest(name, _EXAMPLES_OF_EACH) for name, at in answers.items()}
        said = (
            opinion(self._model, self._prompts[kind], kind, examples, text) if self._model else {}
        )
        total = {
            name: _PER_WEIGHT * weights[name] + _SAY_OF_THE_MODEL * said.get(answer, 0.0)
            for name, answer in answers.items()
        }
        best = max(total, key=total.__getitem__)
        agrees = said and said[answers[best]] == max(said.values())
        return best, "llm" if agrees else "rules"

    def _say(self, speaker: Speaker, about: str, text: str, by: Chooser = "rules") -> None:
        remark = {"round": self._round, "speaker": speaker, "about": about, "text": text, "by": by}
        self._remarks.append(Remark.model_validate(remark))


def _title(shift: str) -> str:
    return catalogue.shift(shift).title


def _titles(shifts: tuple[ShiftChoice, ...]) -> str:
    return "; ".join(_title(choice.name) for choice in shifts)
