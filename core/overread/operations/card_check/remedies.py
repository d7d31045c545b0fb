"""From what was tried to what can be offered."""

from overread.audit.label_orders import LabelOrder, absence_words
from overread.domain.card_check import Alternative
from overread.domain.preparations import Variant
from overread.operations.card_check.trials import Trials


def alternative_of(
    trials: Trials, variant: Variant, order: LabelOrder, *, offer: bool
) -> Alternative:
    """With a card only if one is to be offered, and a card can say the same."""
    card = trials.card
    if order.moved and not trials.has_an_output_for_each_label():
        return Alternative(changes=(*variant.words, absence_words(card)))
    changed = order.applied_to(variant.card) if offer and not variant.quirk else None
    return Alternative(changes=(*variant.words, *order.words(card)), card=changed)


def tried_by(trials: Trials) -> dict[str, object]:
    """As fields of a Step."""
    return {
        "tried": tuple("; ".join(words) for words in trials.tried),
        "not_tried": tuple(f"{'; '.join(at)}: {why}" for at, why in trials.not_tried.items()),
        "unreadable": trials.unreadable,
    }
