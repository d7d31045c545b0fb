"""Which model, tool, data set or run a request means: named, described, open or the only one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from overread.assistant.mentions import Mentions
from overread.assistant.world import Kind, Thing, World, terms_of
from overread.language.retrieval import words_of

_ALIKE, _MISSPELT_FROM = 0.85, 6
_REPORTED = ("audit", "accept", "repair", "explain", "compare-models", "compare-data", "train")
_FOR_A_TOOL = {"tool", "detector", "software", "product"}
_RUN_WORDS = {
    "audit": {"audit"},
    "accept": {"acceptance"},
    "repair": {"repair", "change"},
    "explain": {"explanation", "counterfactual"},
    "compare-models": {"comparison"},
    "decline": {"decline"},
}


@dataclass
class Subjects:
    said: Mentions
    world: World
    assumed: list[str] = field(default_factory=list)
    """What was taken without being named, for the user to see."""
    described: list[str] = field(default_factory=list)

    def stated(self, *kinds: Kind) -> list[Thing]:
        """Those that are named or, failing that, the one that is best described."""
        if named := [thing for thing in self.said.things if thing.kind in kinds]:
            return named
        if self.said.has_a_stranger:
            return []
        terms, noun = self._terms(), self._noun()
        fits = {
            thing: 2 * len(terms & thing.own_terms) + len(terms & thing.wider_terms)
            for thing in self.world.of_kind(*kinds)
            if thing.kind != "candidate" or kinds == ("candidate",)
            if thing.kind != "data" or terms & thing.own_terms
        }
        fits = {at: fit + 2 * (fit > 0 and at.kind == noun) for at, fit in fits.items()}
        best = [thing for thing, fit in fits.items() if fit and fit == max(fits.values())]
        self.described += [best[0].name] if len(best) == 1 else []
        return best if len(best) == 1 else []

    def model(self) -> str | None:
        models = self.world.of_kind("model")
        if stated := self.stated("model", "candidate"):
            return stated[0].name
        if self.names_a_tool():
            return None
        if data := self._stated_data() or self._holders():
            models = [at for at in models if at.suits(data[0])] or models
        focus = self.world.focus
        if (open_one := self.world.named(focus.model)) and open_one.kind == "candidate":
            return self._assume([open_one], focus.model)
        return self._assume(models, focus.model)

    def names_a_tool(self) -> bool:
        return any(thing.kind == "tool" for thing in self.said.things)

    def tool(self, *, any_kind: bool = False) -> str | None:
        tools = [at for at in self.world.of_kind("tool", "model") if any_kind or _is_watched(at)]
        if stated := self.stated("tool", "model"):
            return stated[0].name
        return self._assume(tools, self.world.focus.tool or self.world.focus.model)

    def candidate(self) -> str | None:
        if stated := self.stated("candidate"):
            return stated[0].name
        return self._assume(self.world.of_kind("candidate"), self.world.focus.candidate)

    def data(self, model: str | None) -> str | None:
        holders = self._holders()
        # One that is named stands even if the image is not in it, for the operation to refuse.
        if stated := [
            at for at in self._stated_data() if at in (*holders, *self.said.things) or not holders
        ]:
            return stated[0].name
        sets, user = holders or self.world.of_kind("data"), self.world.named(model)
        sets = [at for at in sets if user and user.suits(at)] or sets
        last = next((at.data for at in self.world.runs if at.subject == model and at.data), None)
        return self._assume(sets, self.world.focus.data, last)

    def data_pair(self, model: str | None) -> tuple[str | None, str | None]:
        """The older and the newer: as they were added, unless it says "from one to the other"."""
        sets, stated, user = (
            self.world.of_kind("data"),
            self._stated_data(),
            self.world.named(model),
        )
        if len(stated) < 2:
            terms = terms_of(self.said.plain)
            stated = list(dict.fromkeys([*stated, *(at for at in sets if terms & at.own_terms)]))
        if len(stated) != 2:
            like = stated[0] if stated else user
            stated = list(
                dict.fromkeys([*stated, *(at for at in sets if not like or like.suits(at))])
            )
        if len(stated) != 2:
            return self.data(model), None
        is_in_order = re.search(r"\bfrom the dataset\b.*\bto the dataset\b", self.said.plain)
        old, new = stated if is_in_order else sorted(stated, key=sets.index)
        return old.name, new.name

    def run(self, operation: str) -> str | None:
        if self.said.run:
            return self.said.run
        terms = terms_of(self.said.plain)
        named = [at for at, words in _RUN_WORDS.items() if words & terms]
        # "The films" would describe any tool for radiographs.
        stated = self.stated("model", "tool", "candidate")
        subjects = [at.name for at in stated if at in self.said.things or self._noun()]
        data, focus = [at.name for at in self.said.things if at.kind == "data"], self.world.focus
        if operation == "discussed":
            is_the_same = set(subjects) <= {focus.model, focus.tool, focus.candidate}
            if focus.run and is_the_same and not (named or data):
                return focus.run
            wanted = named or [at.operation for at in self.world.runs]
        else:
            reported = [at for at in named if at in _REPORTED] or list(_REPORTED)
            wanted = reported if operation == "any" else [operation]
        runs = [
            at.id
            for at in self.world.runs
            if at.operation in wanted and not self.said.has_a_stranger
            if (not subjects or {at.subject, at.candidate} & set(subjects))
            and (not data or at.data in data)
        ]
        return focus.run if focus.run in runs else next(iter(runs), None)

    def _terms(self) -> set[str]:
        """With the workspace's own words for those that are all but the same."""
        known = {at for thing in self.world.things for at in (*thing.own_terms, *thing.wider_terms)}
        terms = terms_of(self.said.plain)
        near = (
            get_close_matches(at, known, 1, _ALIKE) for at in terms if len(at) >= _MISSPELT_FROM
        )
        return terms.union(*near)

    def _noun(self) -> Kind | None:
        words = {word.removesuffix("s") for word in words_of(self.said.plain)}
        is_a_model = words & {"model", "classifier", "network", "checkpoint"}
        return "model" if is_a_model else "tool" if words & _FOR_A_TOOL else None

    def _stated_data(self) -> list[Thing]:
        return self.stated("data")

    def _holders(self) -> list[Thing]:
        names = self.world.holders_of(self.said.case) if self.said.case else []
        return [thing for thing in self.world.of_kind("data") if thing.name in names]

    def _assume(self, offered: Sequence[Thing], *likely: str | None) -> str | None:
        names = [thing.name for thing in offered if not self.said.has_a_stranger]
        only = names[0] if len(names) == 1 else None
        if name := next((at for at in (*likely, only) if at in names), None):
            self.assumed.append(name)
        return name


def _is_watched(thing: Thing) -> bool:
    return thing.kind == "tool" or thing.has_results
