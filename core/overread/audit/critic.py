"""What can be said against a proposed plan, from the rules, the data and like descriptions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from overread.audit import rule_planner
from overread.audit.error_costs import mentions_errors
from overread.audit.reading import holds_denial, phrases, read_brief
from overread.domain import catalogue
from overread.domain.plan import AuditPlan, Brief
from overread.language.retrieval import Embed, Examples, Match
from overread_resources import read_toml

NOTHING = "none"
# Set on the development plans, which are not the benchmark's.
_WORTH_RAISING, _MOST_FROM_A_PHRASE = 0.1, 2
_OF_THE_RULES = (0.3, 0.2, 0.12)
"""The weight of a circumstance's first, second and third shift."""
_MOST_PIECES = 40


@dataclass(frozen=True)
class Case:
    """Why a shift belongs in the plan."""

    shift: str
    weight: float
    """About 1 if the description plainly calls for it."""
    phrase: str
    reason: str


@lru_cache(6)
def _examples(kind: str, embed: Embed | None) -> Examples:
    return Examples(read_toml("catalogue/cues.toml")[kind], embed)


class Critic:
    def __init__(self, brief: Brief, embed: Embed | None) -> None:
        self.reading, self._brief, self._embed = read_brief(brief), brief, embed
        self.cases: dict[str, Case] = {}
        """The weightiest first."""
        found: dict[str, list[Case]] = {}
        for case in (*_best_of_each(self._by_likeness()), *_best_of_each(self._by_the_rules())):
            found.setdefault(case.shift, []).append(case)
        for own in sorted(found.values(), key=lambda own: -sum(at.weight for at in own)):
            best, weight = own[-1], sum(at.weight for at in own)
            self.cases[best.shift] = Case(best.shift, weight, best.phrase, best.reason)

    def match(self, kind: str, text: str) -> Match:
        return _examples(kind, self._embed).match(text)

    def missing_shifts(self, plan: AuditPlan) -> list[Case]:
        held = {choice.name for choice in plan.shifts}
        return [case for case in self.cases.values() if case.shift not in held]

    def weight_of(self, shift: str) -> float:
        return self.cases[shift].weight if shift in self.cases else 0.0

    def likest(self, kind: str) -> tuple[str, Match] | None:
        """The sentence that says most about the worse error, or about another need."""
        matches = {text: self.match(kind, text) for text in self._sentences()}

        def telling(text: str) -> float:
            scores = matches[text].scores
            return max(at for name, at in scores.items() if name != NOTHING) - scores[NOTHING]

        best = max(matches, key=telling, default=None)
        return (best, matches[best]) if best else None

    def _sentences(self) -> list[str]:
        parts = re.split(r"(?<=[.!?])\s+|\n", self._brief.context)
        return [part.strip() for part in parts if part.strip()][:_MOST_PIECES]

    def _by_the_rules(self) -> Iterator[Case]:
        for topic, phrase in self.reading.stated.items():
            links = rule_planner.linked_shifts(topic, self.reading)
            for link, weight in zip(links, _OF_THE_RULES, strict=False):
                yield Case(link.name, weight, phrase, link.reason)

    def _by_likeness(self) -> Iterator[Case]:
        parts = phrases(self._brief.context)
        halves = (half for part in parts for half in re.split(r" (?:and|so|while) ", part))
        pieces = dict.fromkeys((*parts, *halves, *self._sentences()))
        for piece in list(pieces)[:_MOST_PIECES]:
            if mentions_errors(piece) or (holds_denial(piece) and self._denies(piece)):
                continue
            scores = self.match("shifts", piece).scores
            suited = [name for name in scores if name in self.reading.possible_shifts]
            for name in suited[:_MOST_FROM_A_PHRASE]:
                if scores[name] >= _WORTH_RAISING and scores[name] > scores[NOTHING] / 2:
                    reason = f"Suggested by “{_quoted(piece)}”. {catalogue.shift(name).cause}"
                    yield Case(name, scores[name], piece, reason)

    def _denies(self, piece: str) -> bool:
        """Some denials name a fault: "cannot keep still" does, and "no mobile units" does not."""
        return bool(read_brief(self._brief.model_copy(update={"context": piece})).denied)


def _best_of_each(cases: Iterator[Case]) -> list[Case]:
    return list({at.shift: at for at in sorted(cases, key=lambda at: at.weight)}.values())


def _quoted(piece: str) -> str:
    return piece.rstrip(".!?") if len(piece) <= 120 else f"{piece[:119]}…"
