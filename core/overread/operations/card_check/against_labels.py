"""Whether another common preparation or label order fits the labels far better than the card."""

from dataclasses import dataclass
from math import factorial

import numpy as np

from overread.audit.card_fit import FEWEST_OF_A_CLASS, Gain, Judge, Measured
from overread.audit.label_orders import (
    MOST_LABELS_PERMUTED,
    LabelOrder,
    cheapest_order,
    common_orders,
)
from overread.domain.card_check import Fit, LabelCheck
from overread.domain.errors import InputError
from overread.domain.preparations import Variant
from overread.domain.record import Floats, Integers
from overread.domain.wording import count
from overread.operations.card_check import label_verdict
from overread.operations.card_check.remedies import alternative_of, tried_by
from overread.operations.card_check.sampling import balanced_sample, splits_for_choosing
from overread.operations.card_check.trials import Group, Scored, Trials
from overread.operations.selection import Selection
from overread.operations.studies import group_studies, study_reference
from overread_models.card import ModelCard

_SCREENED, _SCREENED_A_FINDING, _MOST_SCREENED = 32, 6, 96
_FINALISTS = 3
_MOST_ORDERED = 100
"""The number of orders of more labels than this would overflow a float."""
_AS_GOOD = 0.02
"""In merit: of two that are this close, the one with fewer changes is preferred."""


@dataclass(frozen=True)
class _Sample:
    groups: list[Group]
    truth: Integers
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Candidate:
    variant: Variant
    order: LabelOrder
    merit: float
    measured: Measured
    gain: Gain
    free: bool
    """Its order was chosen from all the possible ones."""

    @property
    def changes(self) -> int:
        # A change that a card can hold is the likelier, and the more useful, explanation.
        odd = bool(self.variant.quirk) + self.free
        return len(self.variant.changes) + bool(self.order.moved) + odd


def check_labels(
    trials: Trials, selection: Selection, column: str | None, limit: int, seed: int
) -> LabelCheck:
    card = trials.card
    try:
        sample = _sample(card, selection, column, limit, seed)
    except InputError as error:
        if column:
            raise
        return LabelCheck(outcome="unchecked", headline="Labels were not used.", detail=str(error))
    if sample is None:
        lack = f"'{selection.dataset.name}' has no labels for this model."
        return LabelCheck(outcome="unchecked", headline="Labels were not used.", detail=lack)
    whole, scores = trials.baseline(sample.groups[: trials.affordable(sample.groups, limit)])
    groups, truth = [sample.groups[at] for at in whole], sample.truth[whole]
    judge = Judge(card, truth)
    splits = {case.split for group in groups for case in trials.cases(group)}
    known = {"patients": len(groups), "splits": tuple(sorted(splits - {""}))}
    if not judge.judged:
        detail = (
            f"It takes {FEWEST_OF_A_CLASS} patients with a finding and {FEWEST_OF_A_CLASS} "
            f"without it. In all, {count(len(groups), 'labelled patient')} could be used."
        )
        few = LabelCheck(outcome="inconclusive", headline="Too few cases to tell.", detail=detail)
        return few.model_copy(update=known | tried_by(trials))

    own = judge.measure(scores, seed, 0)
    orders = common_orders(card, selection.dataset.columns)
    candidates = []
    if own.leaves_room:
        finalists = _finalists(trials, groups, truth, scores, orders)
        candidates = _candidates(trials, judge, own, finalists, orders, seed)
    best = _simplest_of_the_best([each for each in candidates if each.gain.proven])
    shown = sorted(candidates, key=lambda each: (each is not best, -each.merit))[: _FINALISTS + 1]
    fits = [_fit(each, trials, judge, selection, column, offer=each is best) for each in shown]
    rivals = [
        fit
        for each, fit in zip(shown, fits, strict=True)
        if best and each.merit >= best.merit - _AS_GOOD and not {*fits[0].changes} <= {*fit.changes}
    ]
    findings = tuple(card.findings[at] for at in judge.judged)
    step = label_verdict.verdict(
        label_verdict.Evidence(
            own=Fit(changes=(), **own.estimates),
            multiclass=card.task == "multiclass",
            better=fits[0] if best else None,
            by_calls_alone=best is not None and "auroc" not in best.gain.proven,
            rivals=rivals,
            unproven=next(
                (at for one, at in zip(shown, fits, strict=True) if one.gain.large), None
            ),
            outranked=judge.outranked(scores),
            searched=own.leaves_room,
            smaller_class=int(judge.smaller_class.max()),
            patients=len(groups),
        )
    )
    scope = label_verdict.scope_notes(card, findings)
    return step.model_copy(
        update=known
        | tried_by(trials)
        | {"findings": findings, "fits": (*step.fits, *fits)}
        | {"notes": (*step.notes, *sample.notes, *scope)}
    )


def _sample(
    card: ModelCard, selection: Selection, column: str | None, limit: int, seed: int
) -> _Sample | None:
    """From the train and val splits if they will serve, and otherwise from all that was asked."""
    preferred, sample = splits_for_choosing(selection), None
    for source in (preferred, selection):
        studies = group_studies(cases := source.cases)
        reference = study_reference(card, source.reference(card, column), studies)
        if reference is None:
            continue
        patients = [cases[members[0]].patient for members in studies]
        chosen = balanced_sample(reference.values, patients, limit, seed)
        groups = [[source.positions[at] for at in studies[study]] for study in chosen]
        splits = tuple(sorted({source.all_cases[group[0]].split for group in groups}))
        spared = len(source.positions) < len(source.all_cases) and source is preferred
        note = label_verdict.sample_note(splits, for_choosing=spared)
        sample = _Sample(groups, reference.values[chosen], (note, *reference.notes))
        if Judge(card, sample.truth).judged:
            break
    return sample


def _finalists(
    trials: Trials, groups: list[Group], truth: Integers, scores: Floats, orders: list[LabelOrder]
) -> Scored:
    """The card, and the variants that did best on the first part of the sample."""
    size = min(max(_SCREENED, _SCREENED_A_FINDING * truth.shape[1]), _MOST_SCREENED)
    size = trials.affordable(groups, size)
    screen = Judge(trials.card, truth[:size], fewest=1)

    def merit(scores: Floats) -> float:
        return max(screen.merit(order.read(scores)) for order in orders)

    def worth_following(before: float, after: float) -> bool:
        return before + _AS_GOOD < after < 1 - _AS_GOOD

    room = trials.room(groups, scores, slight=False)
    found = trials.search(groups[:size], room, merit, worth_following)
    found.sort(key=lambda each: _AS_GOOD * len(each[0].changes) - each[1])
    floor = merit(scores[:size])
    leaders = [variant for variant, reached in found if reached > floor][:_FINALISTS]
    return [(Variant(trials.card), scores), *trials.score(leaders, groups, "Comparing the best")]


def _candidates(
    trials: Trials,
    judge: Judge,
    own: Measured,
    finalists: Scored,
    orders: list[LabelOrder],
    seed: int,
) -> list[_Candidate]:
    """Each finalist in its best common order, and in its best order of all."""
    labels, preparations = len(trials.card.labels), len(trials.tried) + 1
    candidates: list[_Candidate] = []
    for variant, scores in finalists:
        merits = {order: judge.merit(order.read(scores)) for order in orders}
        chosen = max(orders, key=lambda at: merits[at] - _AS_GOOD * bool(at.moved))
        options = {chosen: len(orders)}
        if labels > MOST_LABELS_PERMUTED:
            options.setdefault(
                cheapest_order(judge.misfits(scores)), factorial(min(labels, _MOST_ORDERED))
            )
        for order, among in options.items():
            if variant.changes or order.moved:
                measured = judge.measure(read := order.read(scores), seed, len(candidates) + 1)
                gain = measured.gain_over(own, preparations * among)
                free = order not in orders
                if gain.proven or not free:
                    merit = judge.merit(read)
                    candidates.append(_Candidate(variant, order, merit, measured, gain, free))
    return candidates


def _simplest_of_the_best(candidates: list[_Candidate]) -> _Candidate | None:
    return max(candidates, key=lambda each: each.merit - _AS_GOOD * each.changes, default=None)


def _fit(
    candidate: _Candidate,
    trials: Trials,
    judge: Judge,
    selection: Selection,
    column: str | None,
    *,
    offer: bool,
) -> Fit:
    card, order = trials.card, candidate.order
    alternative = alternative_of(trials, candidate.variant, order, offer=offer)
    changed = alternative.card
    if changed and order.moved:
        judged = {card.labels.index(card.findings[at]) for at in judge.judged}
        guessed = len(card.labels) <= MOST_LABELS_PERMUTED and len(set(order.moved) - judged) > 1
        if candidate.free or guessed or not _means_the_same(card, changed, selection, column):
            changed = None
    gains = {f"{metric}_gain": at for metric, at in candidate.gain.estimates.items()}
    return Fit(
        changes=alternative.changes,
        card=changed,
        far_better=bool(candidate.gain.proven),
        **candidate.measured.estimates,
        **gains,
    )


def _means_the_same(
    card: ModelCard, changed: ModelCard, selection: Selection, column: str | None
) -> bool:
    """Labels given as numbers follow the card's order, so reordering it would mend nothing."""
    try:
        before, after = (selection.reference(each, column) for each in (card, changed))
    except InputError:
        # The table must first say what its numbers mean, and the audit will ask for that.
        return True
    columns = [changed.findings.index(name) for name in card.findings]
    return bool(before and after and np.array_equal(before.values, after.values[:, columns]))
