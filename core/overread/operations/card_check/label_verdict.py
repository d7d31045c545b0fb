"""What the comparison on labels comes to, in words."""

from dataclasses import dataclass

from overread.domain.audit import Estimate
from overread.domain.card_check import FLATTERY, Fit, LabelCheck, Outcome
from overread.domain.wording import count, join, label_text, number
from overread_models.card import ModelCard

_ENOUGH_OF_A_CLASS = 20
_POOR = {"auroc": 0.65, "balanced_accuracy": 0.6}
_NOT_PROOF = "Labels reveal only gross faults; the author's own scores reveal small ones."


@dataclass(frozen=True)
class Evidence:
    own: Fit
    multiclass: bool
    better: Fit | None
    by_calls_alone: bool
    rivals: list[Fit]
    """Those that fit about as well as the better one."""
    unproven: Fit | None
    """One that looks far better, whatever its interval."""
    outranked: dict[str, str]
    """By finding, the label whose output ranks its cases much better."""
    searched: bool
    smaller_class: int
    patients: int


def verdict(evidence: Evidence) -> LabelCheck:
    own, patients = evidence.own, count(evidence.patients, "patient")

    def step(outcome: Outcome, headline: str, detail: str, *notes: str) -> LabelCheck:
        return LabelCheck(
            outcome=outcome,
            headline=headline,
            detail=detail,
            notes=notes,
            better=evidence.better,
            fits=(own,),
        )

    as_it_is = f"On {patients}, the card as it is {_errors(own, evidence)}."
    if better := evidence.better:
        headline = f"The labels fit far better with {join(list(better.changes))}."
        detail = f"{as_it_is} With the change it {_errors(better, evidence)}."
        return step("warning", headline, detail, *_cautions(evidence, better))
    if unproven := evidence.unproven:
        detail = (
            f"{as_it_is} It may do better with {join(list(unproven.changes))}, but that could be "
            "chance. Check again with more labelled patients, or with the author's scores."
        )
        return step("inconclusive", "Too few cases to tell.", detail)
    if any(_value(getattr(own, metric)) < floor for metric, floor in _POOR.items()):
        detail = (
            f"{as_it_is} The card may be wrong in an uncommon way, or the model or its threshold "
            "may not suit these studies. Ask its author for reference scores."
        )
        headline = "The card fits the labels poorly, and no common alternative fits far better."
        return step("inconclusive", headline, detail)
    if evidence.outranked:
        pairs = [
            f"{label_text(finding)} by the output named {label_text(other)}"
            for finding, other in evidence.outranked.items()
        ]
        detail = (
            f"{as_it_is} Some findings are told much better by another output than by their own: "
            f"{join(pairs)}. Ask the model's author for the order, or for reference scores."
        )
        return step("inconclusive", "Some labels may be in the wrong order.", detail)
    if evidence.smaller_class < _ENOUGH_OF_A_CLASS:
        detail = (
            f"{as_it_is} Nothing fits far better, but it takes {_ENOUGH_OF_A_CLASS} patients with "
            f"a finding and {_ENOUGH_OF_A_CLASS} without it for that to mean much."
        )
        return step("inconclusive", "Too few cases to tell.", detail)
    if evidence.searched:
        return step("passed", "No common alternative fits far better.", as_it_is, _NOT_PROOF)
    headline = "The card fits the labels so well that nothing could fit far better."
    return step("passed", headline, as_it_is, _NOT_PROOF)


def sample_note(splits: tuple[str, ...], *, for_choosing: bool) -> str:
    caveat = "The sample is balanced by label, so its figures are no audit."
    if for_choosing:
        noun = "split" if len(splits) == 1 else "splits"
        return f"Only the {join(list(splits))} {noun} took part, to spare the others. {caveat}"
    return f"These studies may be the ones that an audit will use. {caveat}"


def scope_notes(card: ModelCard, judged: tuple[str, ...]) -> list[str]:
    notes = [f"Figures are means over {count(len(judged), 'label')}."] if judged[1:] else []
    if others := [label_text(name) for name in card.findings if name not in judged]:
        notes.append(f"There were too few cases to judge {join(others)}.")
    return notes


def _cautions(evidence: Evidence, better: Fit) -> list[str]:
    notes = []
    if evidence.by_calls_alone:
        notes.append(
            "The gain is mainly in the calls at the threshold. A wrong setting does that, but so "
            "can a right card on images unlike those that the model was trained on."
        )
    if evidence.rivals:
        others = " or ".join(f"with {join(list(each.changes))}" for each in evidence.rivals)
        notes.append(f"They fit about as well {others}, so labels cannot say which is right.")
    if better.card is None:
        notes.append(
            "This is a diagnosis, and no card is offered for it. Look at what the model sees, "
            "check how the images and labels were exported, and ask the model's author."
        )
    return [*notes, FLATTERY] if better.card else notes


def _errors(fit: Fit, evidence: Evidence) -> str:
    missed, false = (
        number(1 - _value(at), percent=True) for at in (fit.sensitivity, fit.specificity)
    )
    errors = f"misses {missed}% of cases and falsely flags {false}% of the rest"
    if evidence.multiclass:
        errors = f"puts {missed}% of cases in the wrong class"
    return f"{errors} (AUROC {number(_value(fit.auroc), percent=False)})"


def _value(estimate: Estimate) -> float:
    assert estimate.value is not None
    return estimate.value
