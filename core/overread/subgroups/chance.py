"""The chance that a slice would hold so many of the errors, were errors blind to it.

With one study a patient this is Fisher's exact test: the permutation test, worked out in full. A
patient's studies tend to err together, so where there are several, all the counts are first divided
by the design effect that the slice shows (after Rao and Scott).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from overread.domain.record import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class Tally:
    """Arrays with a value for each risk, or with a row of them for each slice."""

    wrong: Floats
    studies: Floats
    patients: Floats
    design_effect: Floats
    all_wrong: Floats
    all_studies: Floats

    @property
    def is_worse(self) -> Booleans:
        return self.wrong * self.all_studies > self.all_wrong * self.studies

    def log_p(self) -> Floats:
        """One-sided; 0 where the slice is no worse than the rest."""
        counts = np.array([self.wrong, self.studies, self.all_wrong, self.all_studies])
        result = np.zeros(self.wrong.shape)
        result[self.is_worse] = log_tail(*(counts / self.design_effect)[:, self.is_worse])
        return result

    def least_log_p(self) -> Floats:
        """Had the slice held as many of the errors as it could."""
        most = np.minimum(self.studies, self.all_wrong)
        return _log_chance(most, self.studies, self.all_wrong, self.all_studies)


class Errors:
    """Studies x risks, from which any slice is tallied in one pass over its studies."""

    def __init__(self, exposed: Booleans, wrong: Booleans, patients: Integers) -> None:
        self._patients = np.unique(patients, return_inverse=True)[1]
        self._totals = np.array([wrong.sum(axis=0), exposed.sum(axis=0)], float)
        self._rate = self._totals[0] / np.maximum(self._totals[1], 1)
        self._counts = np.hstack([wrong, exposed]).astype(float)
        wrong_of, exposed_of = self._by_patient(np.ones(len(patients), bool))[1]
        self._surplus = wrong_of - self._rate * exposed_of
        self._spread = (self._surplus**2).sum(axis=0)

    def tally(self, members: Booleans) -> Floats:
        """The fields of a Tally, stacked."""
        present, (wrong_of, exposed_of) = self._by_patient(members)
        wrong, studies = wrong_of.sum(axis=0), exposed_of.sum(axis=0)
        share = studies / np.maximum(self._totals[1], 1)
        # The variance of the slice's surplus of errors, summed by patient and then by study.
        inside = wrong_of - self._rate * exposed_of
        own = np.einsum("ij,ij->j", inside, inside - 2 * share * self._surplus[present])
        by_patient = own + share**2 * self._spread
        squares = self._squares(wrong, studies)
        by_study = (1 - 2 * share) * squares + share**2 * self._squares(*self._totals)
        effect = np.maximum(1, (by_patient / np.maximum(by_study, 1e-9)).round(9))
        return np.array([wrong, studies, (exposed_of > 0).sum(axis=0), effect, *self._totals])

    def _squares(self, wrong: Floats, studies: Floats) -> Floats:
        return np.asarray(wrong * (1 - self._rate) ** 2 + (studies - wrong) * self._rate**2)

    def _by_patient(self, members: Booleans) -> tuple[Integers, list[Floats]]:
        rows = np.flatnonzero(members)
        rows = rows[np.argsort(self._patients[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(self._patients[rows], prepend=-1))
        shape = (len(starts), len(members))
        owners = sparse.csr_array((np.ones(len(rows)), rows, np.r_[starts, len(rows)]), shape)
        return self._patients[rows[starts]], np.hsplit(owners @ self._counts, 2)


def log_tail(wrong: Floats, studies: Floats, all_wrong: Floats, all_studies: Floats) -> Floats:
    """The hypergeometric upper tail, above its mean, for counts that need not be whole."""
    term, total, at = np.ones(len(wrong)), np.ones(len(wrong)), wrong.copy()
    while (term > 1e-10).any():
        room = np.maximum(all_wrong - at, 0) * np.maximum(studies - at, 0)
        at += 1
        term *= room / (at * (all_studies - all_wrong - studies + at))
        total += term
    return np.minimum(0, _log_chance(wrong, studies, all_wrong, all_studies) + np.log(total))


def _log_chance(wrong: Floats, studies: Floats, all_wrong: Floats, all_studies: Floats) -> Floats:
    ways = _log_ways(all_wrong, wrong) + _log_ways(all_studies - all_wrong, studies - wrong)
    return ways - _log_ways(all_studies, studies)


def _log_ways(of: Floats, chosen: Floats) -> Floats:
    return np.asarray(-np.log1p(of) - special.betaln(of - chosen + 1, chosen + 1))
