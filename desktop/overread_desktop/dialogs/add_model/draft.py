"""The card in the making, with where each value came from."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from overread.domain.card_suggestion import (
    UNCONFIRMED,
    guessed_keys,
    suggest_values,
    unconfirmed_keys,
)
from overread.domain.tools import ModelFacts
from overread.operations.card_drafting import OpenedModel
from overread_models.card import ModelCard
from overread_models.card_file import build_card
from overread_models.card_keys import dotted, nested

Standing = Literal["file", "card", "check", "guess", "needed", "user"]
Values = dict[str, Any]
"""By dotted key."""
SCALING_KEYS = ("input.range", "input.mean", "input.std")
_TO_START_FROM: Values = {"input.size": (224, 224), "input.depth": 64, "output": "probabilities"}
"""A field cannot be left empty for these. The output is in doubt only if it lay in 0 to 1."""


@dataclass(frozen=True)
class Draft:
    """The steps lay only their changes over it, so a key that has no field is kept."""

    facts: ModelFacts
    values: Values
    standings: dict[str, Standing]

    @classmethod
    def of(cls, opened: OpenedModel) -> Self:
        suggested = suggest_values(opened.facts)
        values = {at.key: at.value for at in suggested if at.origin != "needed"}
        standings: dict[str, Standing] = {
            at.key: at.origin for at in suggested if at.origin != "customary"
        }
        guesses, spoken = guessed_keys(suggested), {}
        if card := opened.card:
            whole = spoken = _values(card)
            if opened.fault:
                # It was never completed, and its defaults must not overrule the file.
                spoken = dotted(card.model_dump(exclude_unset=True, exclude={UNCONFIRMED}))
                if spoken.keys() & SCALING_KEYS:
                    spoken |= {key: whole[key] for key in SCALING_KEYS}
            stated = {key: at for key, at in values.items() if standings.get(key) == "file"}
            values, guesses = whole | stated | spoken, unconfirmed_keys(card)
            standings |= dict.fromkeys(spoken, "card")
        for key, likely in _TO_START_FROM.items():
            if standings.get(key) == "needed":
                values[key] = likely
                guesses.append(key)
        return cls(opened.facts, values, standings | dict.fromkeys(guesses, "guess"))

    def taking(self, card: ModelCard, edits: Values, found: list[str]) -> Self:
        """After the check's card is chosen in place of the one with these edits."""
        standings = dict(self.standings)
        standings.update(dict.fromkeys(edits, "user"))
        standings.update(dict.fromkeys(found, "check"))
        standings.update(dict.fromkeys(unconfirmed_keys(card), "guess"))
        return replace(self, values=_values(card), standings=standings)

    def card(self, edits: Values) -> ModelCard:
        values = {key: at for key, at in (self.values | edits).items() if at is not None}
        # A guess that the user has replaced is still a guess, until its author confirms it.
        guesses = [key for key, standing in self.standings.items() if standing == "guess"]
        return build_card(nested(values) | ({UNCONFIRMED: guesses} if guesses else {}))


def _values(card: ModelCard) -> Values:
    return dotted(card.model_dump(exclude={UNCONFIRMED}))
