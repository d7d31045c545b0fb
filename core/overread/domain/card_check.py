"""What a check of a model's card found."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from overread.domain.audit import Estimate
from overread.domain.card_suggestion import FAILED_CHECK
from overread.domain.cases import Excluded
from overread.domain.preparations import input_text
from overread.domain.record import Record
from overread.domain.wording import capitalised, count, number
from overread_models.card import ModelCard

Outcome = Literal["passed", "warning", "inconclusive", "unchecked"]

FLATTERY = (
    "A card chosen on these studies flatters a later audit on them. Audit on other patients, and "
    "ask the model's author to confirm the change."
)


class Alternative(Record):
    changes: tuple[str, ...]
    """In words. The card itself has none."""
    card: ModelCard | None = None
    """The changed card; None where it is a diagnosis that no card can put right."""

    @property
    def title(self) -> str:
        return capitalised("; ".join(self.changes) or "the card as it is")


class Difference(Alternative):
    """From the author's scores."""

    mean: float
    largest: float
    largest_in: str
    changed_calls: int
    """Rows of the table in which a flag or class would differ."""
    agrees: bool


class Fit(Alternative):
    """To the labels. Each figure is the mean over the findings that could be judged."""

    auroc: Estimate
    balanced_accuracy: Estimate
    sensitivity: Estimate
    specificity: Estimate
    auroc_gain: Estimate | None = None
    balanced_accuracy_gain: Estimate | None = None
    """The intervals of the gains allow for the number of alternatives."""
    far_better: bool = False


class Step(Record):
    outcome: Outcome
    headline: str
    detail: str = ""
    notes: tuple[str, ...] = ()
    better: Alternative | None = None
    tried: tuple[str, ...] = ()
    not_tried: tuple[str, ...] = ()
    unreadable: tuple[Excluded, ...] = ()

    @property
    def text(self) -> str:
        return f"{self.headline} {self.detail}".strip()


class ScoreCheck(Step):
    compared: int = 0
    by_name: bool = False
    """The table's columns name their labels, so agreement proves the order too."""
    mean_tolerance: float | None = None
    largest_tolerance: float | None = None
    differences: tuple[Difference, ...] = ()
    """The card's own comes first."""


class LabelCheck(Step):
    patients: int = 0
    splits: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    fits: tuple[Fit, ...] = ()
    """The card's own comes first."""


class CardCheck(Record):
    sha256: str
    card: ModelCard
    data: str | None
    outcome: Outcome
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    reference_scores: ScoreCheck
    labels: LabelCheck
    suggested_card: ModelCard | None
    """Never used unless a person chooses it."""
    out: Path | None = None
    preview: Path | None = None
    previewed: tuple[str, ...] = ()

    @property
    def steps(self) -> tuple[Step, Step]:
        return self.reference_scores, self.labels

    @property
    def doubts(self) -> tuple[str, ...]:
        """The warnings, and why the check proved nothing if it did not pass."""
        if self.warnings or self.outcome == "passed":
            by_labels = self.suggested_card and not self.reference_scores.better
            return (*self.warnings, FLATTERY) if by_labels else self.warnings
        return tuple(step.text for step in self.steps)

    def marked(self, card: ModelCard) -> ModelCard:
        """With any warning on it, so that later audits repeat it."""
        steps = zip(("its author's scores", "the labels"), self.steps, strict=True)
        failed = " or ".join(name for name, step in steps if step.outcome == "warning")
        return card.model_copy(update={FAILED_CHECK: failed}) if failed else card

    def lines(self) -> Iterator[str]:
        yield f"The model is given images {input_text(self.card.input)}."
        if self.preview:
            yield f"{self.preview} shows, from the left: {', '.join(self.previewed)}."
        yield from _step_lines("Author's scores", self.reference_scores)
        for each in self.reference_scores.differences:
            yield f"    {each.title}: {each.mean:.4f} on average, {each.largest:.4f} at most"
        yield from _step_lines("Labels", self.labels)
        for fit in self.labels.fits:
            yield (
                f"    {fit.title}: AUROC {estimate_text(fit.auroc, percent=False)}, sensitivity "
                f"{estimate_text(fit.sensitivity)}, specificity {estimate_text(fit.specificity)}"
            )
        yield ""
        yield from (f"Note: {note}" for note in self.notes)
        if self.out:
            yield f"The changed card is in {self.out}. Check it, and add the model with it."
        elif self.suggested_card:
            yield "Nothing was changed. To write the changed card, add --out CARD.toml."
        yield f"Outcome: {self.outcome}."


def estimate_text(estimate: Estimate, *, percent: bool = True) -> str:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return "not estimable"
    value, low, high = (
        number(at, percent=percent) for at in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value}{'%' * percent} ({low} to {high})"


def _step_lines(title: str, step: Step) -> Iterator[str]:
    yield ""
    yield f"{title} ({step.outcome}): {step.text}"
    yield from (f"  {note}" for note in step.notes)
    if step.unreadable:
        first = step.unreadable[0]
        lost = count(len(step.unreadable), "image")
        yield f"  {lost} could not be used, such as {first.file}: {first.reason}."
