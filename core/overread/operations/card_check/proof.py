"""What agreement with the author's scores leaves open."""

from overread.domain.card_check import ScoreCheck
from overread.domain.preparations import Room, Variant, one_change_from
from overread_models.card import ModelCard

_KEYS = {"resize": ("input.resize",), "intensity": ("input.intensity", "input.window")}


def not_ruled_out(card: ModelCard, scores: ScoreCheck) -> dict[str, tuple[str, ...]]:
    """Changes in words, with their keys. Square PNGs, say, show neither resizing nor window."""
    agreeing = {words for each in scores.differences[1:] for words in each.changes}
    ruled_out = set(scores.tried) - agreeing
    room = Room(hounsfield=card.input.intensity == "hu")
    changes = (each.changes[0] for each in one_change_from(Variant(card), room))
    return {words: _KEYS[at] for at, words in changes if at in _KEYS and words not in ruled_out}
