"""Other orders in which a model's outputs may go with its labels."""

from dataclasses import dataclass
from itertools import permutations

from overread.domain.record import Floats
from overread.domain.wording import label_text
from overread_models.card import ModelCard, name_key

MOST_LABELS_PERMUTED = 4
_PUBLISHED = (
    # ChestX-ray14 and CheXpert, as their papers list them.
    "atelectasis cardiomegaly effusion infiltration mass nodule pneumonia pneumothorax "
    "consolidation edema emphysema fibrosis pleuralthickening hernia",
    "nofinding enlargedcardiomediastinum cardiomegaly lungopacity lunglesion edema consolidation "
    "pneumonia atelectasis pneumothorax pleuraleffusion pleuralother fracture supportdevices",
)


@dataclass(frozen=True)
class LabelOrder:
    outputs: tuple[int, ...]
    """For each of the card's labels, the output that is taken to score it."""
    flipped: bool = False
    """A lone output scores the absence of its label."""

    @classmethod
    def of(cls, card: ModelCard) -> "LabelOrder":
        return cls(tuple(range(len(card.labels))))

    @property
    def moved(self) -> list[int]:
        return [at for at, output in enumerate(self.outputs) if output != at or self.flipped]

    def read(self, scores: Floats) -> Floats:
        """With a column for each of the card's labels, in the card's order."""
        return 1 - scores if self.flipped else scores[:, list(self.outputs)]

    def words(self, card: ModelCard) -> tuple[str, ...]:
        if self.flipped:
            return (absence_words(card),)
        listed = ", ".join(map(label_text, self._labels(card)))
        return (f"the labels in the order {listed}",) if self.moved else ()

    def applied_to(self, card: ModelCard) -> ModelCard:
        changed = card.model_copy(update={"labels": self._labels(card)})
        if set(changed.findings) == set(card.findings):
            return changed
        # Without a threshold, the place of a label can decide which one is flagged.
        kept = {name: card.threshold(name) for name in card.findings}
        return changed.model_copy(update={"thresholds": kept})

    def _labels(self, card: ModelCard) -> tuple[str, ...]:
        return tuple(label for _, label in sorted(zip(self.outputs, card.labels, strict=True)))


def absence_words(card: ModelCard) -> str:
    return f"the output read as the absence of {label_text(card.findings[0])}"


def common_orders(card: ModelCard, columns: tuple[str, ...] = ()) -> list[LabelOrder]:
    """The card's own first. `columns` are the label table's, whose order authors often keep."""
    own, labels = LabelOrder.of(card), list(card.labels)
    if len(labels) == 1:
        return [own, LabelOrder((0,), flipped=True)]
    if len(labels) <= MOST_LABELS_PERMUTED:
        return list(map(LabelOrder, permutations(own.outputs)))
    listings = [labels, sorted(labels), sorted(labels, key=str.casefold), labels[::-1]]
    by_key = {name_key(label): label for label in labels}
    for names in (columns, *(each.split() for each in _PUBLISHED)):
        listings.append([by_key[key] for key in map(name_key, names) if key in by_key])
    whole = (each for each in listings if sorted(each) == sorted(labels))
    return list(dict.fromkeys(LabelOrder(tuple(map(each.index, labels))) for each in whole))


def cheapest_order(costs: Floats) -> LabelOrder:
    """From labels x outputs. A label whose row is all zero stays where it is if it can."""
    # Imported here, as every command loads this module and SciPy is slow to load.
    from scipy.optimize import linear_sum_assignment

    staying = costs.copy()
    staying[range(len(costs)), range(len(costs))] -= 1e-9
    return LabelOrder(tuple(linear_sum_assignment(staying)[1].tolist()))
