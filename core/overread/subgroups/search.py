"""The search for the worst slice, with the chance of any false finding held to its share.

Every slice is tested against the rest for every risk. Half of the share goes to single groups and
half to pairs, and each half is divided among its tests (Bonferroni), which holds however they
overlap. A test with too few errors ever to pass takes no part of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from overread.domain.audit import FALSE_FINDING_SHARES
from overread.domain.record import Booleans, Floats
from overread.domain.subgroups import FEWEST_PATIENTS, Factor
from overread.subgroups.chance import Errors, Tally
from overread.subgroups.outcomes import Outcomes, Risk
from overread.subgroups.slices import Candidate, candidates, members_of

LEVEL = FALSE_FINDING_SHARES["subgroups"]
_LOG_LEVEL = np.log(LEVEL)
_RUNNERS_UP = 40
"""How many more slices of a risk are tried as a second story."""


@dataclass(frozen=True, eq=False)
class Worst:
    candidate: Candidate
    risk: Risk
    log_p: float
    """Adjusted, and not capped, so that it still ranks slices that are within chance."""

    @property
    def beyond_chance(self) -> bool:
        return bool(self.log_p <= _LOG_LEVEL)


class Search:
    def __init__(self, outcomes: Outcomes, factors: Sequence[Factor]) -> None:
        self.patients, self._risks = outcomes.patients, outcomes.risks()
        self._candidates = candidates(factors)
        self._place = {each: at for at, each in enumerate(self._candidates)}
        self.comparisons = 0
        self.worst: list[Worst] = []
        """Strongest first: each risk's worst slice, and a second if that tells another story."""

    def run(self) -> Iterator[float]:
        """Yields the share that is done."""
        if not (self._risks and self._candidates):
            return
        exposed = np.column_stack([risk.exposed for risk in self._risks])
        errors = Errors(exposed, np.column_stack([at.wrong for at in self._risks]), self.patients)
        tallies = []
        for done, candidate in enumerate(self._candidates):
            tallies.append(errors.tally(members_of(candidate)))
            if done % 100 == 99:
                yield done / len(self._candidates)
        tally = Tally(*np.stack(tallies, axis=1))
        tested = self._tested(tally)
        self.comparisons = int(tested.sum())
        penalty = self._penalties(tested & (tally.least_log_p() <= _LOG_LEVEL))
        log_p = np.where(tested & tally.is_worse, tally.log_p() + penalty[:, None], np.inf)
        for at, risk in enumerate(self._risks):
            self.worst += self._stories(risk, log_p[:, at], penalty)
        sure = [each for each in self.worst if each.beyond_chance]
        self.worst = [at for at in self.worst if not any(self._mirrors(at, each) for each in sure)]
        self.worst.sort(key=lambda each: each.log_p)

    def _mirrors(self, one: Worst, other: Worst) -> bool:
        """Where one scanner flags everything, each of the others seems to miss more than the rest.
        Such a slice is like the rest once that one is left out, and not the other way round."""
        if one.risk.label != other.risk.label or one.risk is other.risk or not one.beyond_chance:
            return False
        return self._stands_without(other, one) is True and (
            self._stands_without(one, other) is False
        )

    def _stands_without(self, one: Worst, other: Worst) -> bool | None:
        """None if that leaves too few to compare."""
        members, among = members_of(one.candidate), one.risk.exposed & ~members_of(other.candidate)
        if min((among & members).sum(), (among & ~members).sum()) < FEWEST_PATIENTS:
            return None
        return bool(self._log_p(one.risk, among, [members])[0] <= _LOG_LEVEL)

    def _tested(self, tally: Tally) -> Booleans:
        others = tally.all_studies - tally.studies
        tested = (tally.patients >= FEWEST_PATIENTS) & (others >= FEWEST_PATIENTS)
        # Among the studies at risk, a pair may be one of its groups under a longer name.
        for at, candidate in enumerate(self._candidates):
            for parent in self._parents(candidate):
                tested[at] &= tally.studies[at] < tally.studies[parent]
        return tested

    def _penalties(self, counted: Booleans) -> Floats:
        """For each slice, the log of what its p-values are multiplied by."""
        is_pair = np.array([len(each) - 1 for each in self._candidates])
        tests = np.bincount(is_pair, counted.sum(axis=1))
        return np.asarray(np.log(np.maximum(1, tests * np.count_nonzero(tests)))[is_pair])

    def _stories(self, risk: Risk, log_p: Floats, penalty: Floats) -> Iterator[Worst]:
        order = np.argsort(log_p, kind="stable")
        if np.isinf(log_p[order[0]]):
            return
        first = self._simplest(risk, int(order[0]), log_p, risk.exposed)
        yield Worst(self._candidates[first], risk, float(log_p[first]))
        # A slice that overlaps the first may only be its shadow, so it must stand without it.
        outside = risk.exposed & ~members_of(self._candidates[first])
        passed = order[log_p[order] <= _LOG_LEVEL]
        is_single = np.array([len(self._candidates[at]) == 1 for at in passed], bool)
        tried = np.r_[passed[is_single][:_RUNNERS_UP], passed[~is_single][:_RUNNERS_UP]]
        if len(tried) < 2:
            return
        again = np.full(len(log_p), np.inf)
        slices = [members_of(self._candidates[at]) for at in tried]
        again[tried] = self._log_p(risk, outside, slices) + penalty[tried]
        if again.min() <= _LOG_LEVEL:
            second = self._simplest(risk, int(again.argmin()), again, outside)
            yield Worst(self._candidates[second], risk, float(max(again[second], log_p[second])))

    def _simplest(self, risk: Risk, best: int, log_p: Floats, among: Booleans) -> int:
        """A pair gives way to one of its groups if that is beyond chance too, unless the trouble
        is confined to the pair: it is worse than the group's remainder, which is like the rest."""
        pair = members_of(self._candidates[best])
        for parent in sorted(self._parents(self._candidates[best]), key=lambda at: log_p[at]):
            group = members_of(self._candidates[parent])
            if log_p[parent] <= _LOG_LEVEL and (
                self._log_p(risk, among & group, [pair])[0] > _LOG_LEVEL
                or self._log_p(risk, among & ~pair, [group])[0] <= _LOG_LEVEL
            ):
                return parent
        return best

    def _parents(self, candidate: Candidate) -> list[int]:
        singles = [(part,) for part in candidate if len(candidate) > 1]
        return [self._place[each] for each in singles if each in self._place]

    def _log_p(self, risk: Risk, among: Booleans, slices: Sequence[Booleans]) -> Floats:
        """Unadjusted, against the rest of `among`."""
        wrong = risk.wrong[among, None]
        errors = Errors(np.ones_like(wrong), wrong, self.patients[among])
        return Tally(*np.hstack([errors.tally(each[among]) for each in slices])).log_p()
