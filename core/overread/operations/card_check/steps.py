"""The whole check, for `model check` and `model add` alike."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from overread.domain.card_check import FLATTERY, CardCheck, LabelCheck, Outcome, ScoreCheck
from overread.domain.card_suggestion import (
    CHOSEN_ON,
    changed_keys,
    unconfirmed_keys,
    with_guesses,
)
from overread.operations.card_check.against_scores import check_scores
from overread.operations.card_check.proof import not_ruled_out
from overread.operations.card_check.trials import Trials
from overread.operations.fields import Argument, DeviceChoice, Split, UserPath
from overread.operations.operation import Context, Request
from overread.operations.selection import select
from overread_models.card import ModelCard

_NO_SCORES = ScoreCheck(
    outcome="unchecked",
    headline="No scores from the author were given.",
    detail="They are the only proof that images are prepared as the author did.",
)
_NO_DATA = LabelCheck(
    outcome="unchecked",
    headline="No studies were given.",
    detail="A wrong scaling or label order would go unnoticed.",
)


class CheckOptions(Request):
    data: Annotated[str | None, Argument("D")] = Field(
        None, description="a data set in the workspace, to check the card on"
    )
    split: Split = None
    reference_scores: Annotated[UserPath | None, Argument("TABLE")] = Field(
        None, description="the scores that the model's author got for some of those images"
    )
    label_column: Annotated[str | None, Argument("COLUMN")] = Field(
        None, description="the column that holds the labels (default: found by name)"
    )
    sample: Annotated[int, Argument("N")] = Field(
        200, ge=10, le=100_000, description="the most patients, or rows of scores (default: 200)"
    )
    seed: Annotated[int, Argument("N")] = Field(0, ge=0, description="draws the sample")
    device: DeviceChoice = None

    @model_validator(mode="after")
    def _has_its_images(self) -> Self:
        if self.data is None and (self.reference_scores or self.split or self.label_column):
            raise ValueError(
                "--reference-scores, --split and --label-column need --data. Add the images with "
                "`overread data add`, and name them with --data"
            )
        return self


def check_card(
    context: Context, weights: Path, sha256: str, card: ModelCard, options: CheckOptions
) -> CardCheck:
    scores, labels = _NO_SCORES, _NO_DATA
    if options.data is not None:
        # Imported here, as every command loads this module and SciPy is slow to load.
        from overread.operations.card_check.against_labels import check_labels

        selection = select(context.workspace, options.data, options.split)
        subject = (context, weights, sha256, card, selection, options.device)
        draw = (options.sample, options.seed)
        if table := options.reference_scores:
            scores = check_scores(Trials(*subject), selection, table, *draw)
        labels = check_labels(Trials(*subject), selection, options.label_column, *draw)
        labels = _in_the_light_of(scores, labels, card)
    return CardCheck(
        sha256=sha256,
        card=card,
        data=options.data,
        outcome=_outcome(scores.outcome, labels.outcome),
        warnings=tuple(step.text for step in (scores, labels) if step.outcome == "warning"),
        notes=(),
        reference_scores=scores,
        labels=labels,
        suggested_card=_suggested(card, scores, labels, options.data or ""),
    )


def _in_the_light_of(scores: ScoreCheck, labels: LabelCheck, card: ModelCard) -> LabelCheck:
    """The author's scores outrank labels, which cannot tell a wrong card from unusual images."""
    better = labels.better
    if scores.outcome != "passed" or better is None or better.card is None:
        return labels
    if not_ruled_out(card, scores).keys() >= set(better.changes):
        return labels
    update: dict[str, object] = {
        "outcome": "inconclusive",
        "headline": "Keep the card, but the model or its threshold suits these studies poorly.",
        "detail": f"{labels.text} The author's scores rule that change out.",
        "better": None,
        "notes": tuple(note for note in labels.notes if note != FLATTERY),
        "fits": tuple(fit.model_copy(update={"card": None}) for fit in labels.fits),
    }
    if better.card.labels != card.labels:
        if not scores.by_name:
            return labels
        update["outcome"] = "warning"
        update["headline"] = "The label table and the author's scores contradict each other."
    return labels.model_copy(update=update)


def _suggested(
    card: ModelCard, scores: ScoreCheck, labels: LabelCheck, data: str
) -> ModelCard | None:
    """The author's scores prove a change. One that labels chose stays a guess, and says so."""
    if scores.better and (proven := scores.better.card):
        changed = changed_keys(card, proven)
        return with_guesses(proven, (at for at in unconfirmed_keys(card) if at not in changed))
    if not scores.better and labels.better and (fitted := labels.better.card):
        guesses = (*unconfirmed_keys(card), *changed_keys(card, fitted))
        return with_guesses(fitted, guesses, **{CHOSEN_ON: data})
    return None


def _outcome(scores: Outcome, labels: Outcome) -> Outcome:
    ranked: tuple[Outcome, ...] = ("warning", "passed", "inconclusive", "unchecked")
    return min(scores, labels, key=ranked.index)
