"""Whether the card reproduces the author's scores and, if not, which common change does."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from overread.audit.score_agreement import BENT, TWICE, Comparison, Gaps, Tolerance
from overread.domain.card_check import Difference, Outcome, ScoreCheck
from overread.domain.errors import InputError
from overread.domain.preparations import Variant, one_change_from
from overread.domain.record import Floats
from overread.domain.wording import count, join
from overread.operations.card_check.remedies import alternative_of, tried_by
from overread.operations.card_check.trials import Group, Trials
from overread.operations.selection import Selection
from overread.tables.author_scores import read_author_scores

_SCREENED = 12
_FINALISTS = 3
_NEAR_SIZES = 2
_NEARLY = 1 / 3
"""Of the card's own difference: what is left of it by a change that is worth naming."""


def check_scores(
    trials: Trials, selection: Selection, table: Path, limit: int, seed: int
) -> ScoreCheck:
    cases = selection.all_cases
    author = read_author_scores(table, trials.card, {case.file: case.image for case in cases})
    positions = {cases[at].file: at for at in selection.positions}
    rows = [at for at, files in enumerate(author.files) if all(map(positions.__contains__, files))]
    if not rows:
        raise InputError(
            f"The images that {table.name} scores are all outside the split, or left out by the "
            "inclusion rules. Leave --split out, or change the rules."
        )
    rows = np.random.default_rng(seed).permutation(rows).tolist()
    groups = [[positions[file] for file in author.files[at]] for at in rows]
    whole, scores = trials.baseline(groups[: trials.affordable(groups, limit)])
    theirs = author.values[[rows[at] for at in whole]]
    tolerance = Tolerance.of(theirs, author.rounding)
    comparison = Comparison(trials.card, author.labels, theirs, tolerance)
    step = _Inquiry(trials, [groups[at] for at in whole], comparison, scores).verdict()
    sampled = [f"The cases are a sample of the {len(rows):,} that match."] * (
        len(rows) > len(whole)
    )
    notes = (*sampled, *step.notes, *author.notes)
    # Two labels without scores could be in each other's place.
    by_name = author.by_name and len(trials.card.labels) - len(author.labels) < 2
    return step.model_copy(update=tried_by(trials) | {"notes": notes, "by_name": by_name})


class _Inquiry:
    def __init__(
        self, trials: Trials, groups: list[Group], comparison: Comparison, scores: Floats
    ) -> None:
        self._trials, self._groups, self._comparison = trials, groups, comparison
        self._card = Variant(trials.card)
        self._own, self._closest = comparison.as_it_is(scores), comparison.closest(scores)
        self._room = trials.room(groups, scores, slight=True)
        # From the lowest score to the highest, with the worst disagreements.
        ranked = np.argsort(comparison.theirs.mean(axis=1) + comparison.theirs[:, -1])
        spread = ranked[np.linspace(0, len(ranked) - 1, _SCREENED * 2 // 3).round().astype(int)]
        worst = np.argsort(-self._closest.by_row)[: _SCREENED // 3]
        telling = list(dict.fromkeys([*worst.tolist(), *spread.tolist()]))
        self._few = [groups[at] for at in telling]
        self._screen = replace(comparison, theirs=comparison.theirs[telling])

    def verdict(self) -> ScoreCheck:
        if self._own.excess <= 1:
            return self._agreement(self._own)
        if self._closest.excess <= 1 and self._closest.reading.afterwards == BENT:
            return self._agreement(self._closest)
        return self._disagreement()

    def _agreement(self, gaps: Gaps) -> ScoreCheck:
        """It means little if another scaling or size agrees too, as on very plain cases."""
        changed, rows = one_change_from(self._card, self._room), self._card.card.input.size[0]
        others = [each for each in changed if each.aspects <= {"scaling", "resize", "intensity"}]
        sizes = [each for each in changed if each.aspects == {"size"}]
        others += sorted(sizes, key=lambda each: abs(each.card.input.size[0] - rows))[:_NEAR_SIZES]
        screened = self._trials.score(others, self._few, "Trying other settings")
        near = [each for each, scores in screened if self._screen.as_it_is(scores).excess <= 2]
        rivals = [
            (variant, theirs)
            for variant, scores in self._trials.score(near, self._groups, "Comparing the best")
            if (theirs := self._comparison.as_it_is(scores)).excess <= 1
            and theirs.mean * _NEARLY <= gaps.mean + 1e-6
        ]
        own = self._difference(self._card, gaps)
        also = [self._difference(*each) for each in rivals]
        notes = [f"The author's scores agree once they are read with {BENT}."] * bool(own.changes)
        if also:
            ways = " or ".join(f"with {each.changes[0]}" for each in also)
            notes.append(f"They agree as well {ways}. Scores for more varied images would tell.")
        if any(variant.aspects & {"scaling", "size"} for variant, _ in rivals):
            headline = "The author's scores are too few or too alike to confirm the card."
            return self._step("inconclusive", headline, [own, *also], notes)
        return self._step("passed", "The card reproduces the author's scores.", [own, *also], notes)

    def _disagreement(self) -> ScoreCheck:
        found = [(self._card, self._closest)] if self._closest.reading.changes else []
        if self._closest.excess > 1:
            found += self._search()
        found.sort(key=lambda each: each[1].mean)
        agreeing = [each for each in found if each[1].excess <= 1]
        own = self._difference(self._card, self._own)
        headline = "The card does not reproduce the author's scores."
        if not agreeing:
            near = [self._difference(*at) for at in found if at[1].mean <= _NEARLY * own.mean][:1]
            notes = [f"The nearest is with {join(list(at.changes))}." for at in near]
            advice = (
                "No common change reproduces them. Check that the scores are this model's, for "
                "these very images, and ask its author how they were prepared."
            )
            return self._step("warning", headline, [own, *near], [advice, *notes])
        # Further changes that only shave the difference are no part of the explanation.
        close = [each for each in agreeing if each[1].mean * _NEARLY <= agreeing[0][1].mean + 1e-6]
        best = min(close, key=lambda each: len(each[0].changes) + each[1].reading.changes)
        better = self._difference(*best, offer=True)
        headline += f" They are reproduced with {join(list(better.changes))}."
        step = self._step("warning", headline, [own, better], _advice(better, best[1]))
        return step.model_copy(update={"better": better})

    def _search(self) -> list[tuple[Variant, Gaps]]:
        enough = self._comparison.tolerance.mean / 2
        found = self._trials.search(
            self._few,
            self._room,
            lambda scores: -self._screen.closest(scores).mean,
            lambda before, after: before < after < -enough,
        )
        # One more change must halve the difference to earn its place.
        found.sort(key=lambda each: -each[1] * 2 ** len(each[0].changes))
        leaders = [variant for variant, _ in found[:_FINALISTS]]
        compared = []
        for variant in leaders:
            for _, scores in self._trials.score([variant], self._groups, "Comparing the best"):
                compared.append((variant, self._comparison.closest(scores)))
            if compared and compared[-1][1].excess <= 1:
                break
        return compared

    def _difference(self, variant: Variant, gaps: Gaps, *, offer: bool = False) -> Difference:
        order, afterwards = gaps.reading.order, gaps.reading.afterwards
        unscored = set(order.moved) - set(self._comparison.labels)
        settled = not afterwards and len(unscored) < 2
        alternative = alternative_of(self._trials, variant, order, offer=offer and settled)
        return Difference(
            changes=(*alternative.changes, *filter(None, [afterwards])),
            card=alternative.card,
            mean=gaps.mean,
            largest=float(gaps.by_row.max()),
            largest_in=self._trials.cases(self._groups[int(gaps.by_row.argmax())])[0].file,
            changed_calls=gaps.changed_calls,
            agrees=gaps.excess <= 1,
        )

    def _step(
        self, outcome: Outcome, headline: str, differences: list[Difference], notes: list[str]
    ) -> ScoreCheck:
        own, tolerance = differences[0], self._comparison.tolerance
        detail = (
            f"On {count(len(self._groups), 'case')}, scores differ by {own.mean:.4f} on average "
            f"({tolerance.mean:g} is allowed) and by {own.largest:.4f} at most "
            f"({tolerance.largest:g} is allowed). The call differs in {own.changed_calls:,}."
        )
        return ScoreCheck(
            outcome=outcome,
            headline=headline,
            detail=detail,
            notes=tuple(notes),
            compared=len(self._groups),
            mean_tolerance=tolerance.mean,
            largest_tolerance=tolerance.largest,
            differences=tuple(differences),
        )


def _advice(better: Difference, gaps: Gaps) -> list[str]:
    if gaps.reading.afterwards == TWICE:
        return [
            "The second sigmoid or softmax is in the author's scores, not in Overread's. A "
            "threshold that was chosen on them does not apply here: tell the author."
        ]
    if better.card is None:
        return ["No card is offered for this. Ask the author for an export that does it itself."]
    return []
