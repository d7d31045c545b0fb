"""The weekly series that are watched for one finding.

In order: the case mix, the scores, the flag rate at equal case mix, and then each scanner's,
site's and patient class's share of the week's flags, from which season and wobble cancel.
"""

from dataclasses import dataclass, replace

import numpy as np

from overread.domain.monitoring import Triggers
from overread.domain.record import Booleans, Floats
from overread.domain.strata import NOT_STATED, Factor
from overread.monitor.case_mix import CaseMix
from overread.monitor.cells import Weekly
from overread.monitor.counts import Counts, bounded, logistic
from overread.monitor.score_ranks import ScoreRanks
from overread.monitor.step_filter import OFFSET, Reading, StepFilter, design

MIX, SCORE, RATE, STRATA = range(4)
_WATCHED: tuple[Factor, ...] = ("scanner", "site", "patient_class")
# These have an entry for each of MIX, SCORE, RATE and STRATA.
_SHARE_OF_FALSE_ALERTS = np.array([0.02, 0.03, 0.8, 0.15])
_PRIOR_WOBBLE = np.array([0.03, 0.015, 0.11, 0.08])
_PRIOR_SEASON = np.array([0.08, 0.025, 0.2, 0.06])
_MOST_EVIDENCE = np.array([4, 4, np.inf, np.inf])
"""So that a holiday week or two cannot pass for a new case mix."""
_BY_HARMONIC = np.array([1, 0.25, 0.12])
_SCORE_STEP = 0.1
_STRATUM_TIMES_CHANGE = 2.5
_NEW_STRATUM_DOUBT = 0.05
_SETTLED_DOUBT = 0.08
_FULL = 0.95
_WEEKS_TO_LEARN_A_CLASS = 4


@dataclass(frozen=True, eq=False)
class Belief:
    """All that is known at the start of a week."""

    filter: StepFilter
    unread: Counts
    risks_of: int = 0
    """The week whose relative risks apply. They would learn a stratum's step a second time."""

    def knowing_steps_of(self, later: "Belief", but: int) -> "Belief":
        """With what was later known of the strata's steps, other than one series' own."""
        others = np.arange(STRATA, len(self.filter.state))
        known = self.filter.with_offsets_of(later.filter, others[others != but])
        return replace(self, filter=known)


class Series:
    def __init__(self, weekly: Weekly, mix: CaseMix, ranks: ScoreRanks, baseline: int) -> None:
        self.weekly, self.mix, self.ranks, self.baseline = weekly, mix, ranks, baseline
        cells, studies = weekly.cells, weekly.studies
        self.strata = [
            (factor, level)
            for factor in _WATCHED
            for level, name in enumerate(cells.names[factor])
            if name != NOT_STATED and len(cells.names[factor]) > 1
        ]
        inside = [cells.levels[factor] == level for factor, level in self.strata]
        self.members = np.array(inside, float).reshape(-1, cells.size)
        self._others, self._terms = 1 - self.members, design(weekly.weeks)
        self._familiar = _familiar_classes(weekly, baseline)
        self._kind = np.minimum(np.arange(STRATA + len(self.strata)), STRATA)
        self.studies, self.flagged = studies.sum(axis=1), weekly.flagged.sum(axis=1)
        self.mix_factor, self._mix_variance = _mix_factor(studies, mix.risk)
        self._seen = np.cumsum(studies @ self.members.T, axis=0) > 0
        self.first_judged = np.where(self._kind == SCORE, ranks.first_judged, baseline)
        if len(decided := np.flatnonzero(self.studies)) > baseline:
            self.first_judged[self._kind != SCORE] = decided[baseline]
        else:
            self.first_judged[self._kind != SCORE] = len(studies)
        early = decided[:baseline]
        self._usual_rate = (self.flagged[early].sum() + 0.5) / (self.studies[early].sum() + 1)

    def start(self) -> Belief:
        level, doubt = np.zeros(len(self._kind)), np.ones(len(self._kind))
        level[SCORE], level[RATE] = 0.5, np.log(self._usual_rate / (1 - self._usual_rate))
        # A stratum that comes later is expected to behave like the others.
        doubt[STRATA:][~self._seen[self.first_judged[RATE] - 1]] = _NEW_STRATUM_DOUBT
        season = _PRIOR_SEASON[self._kind, None] * _BY_HARMONIC
        nothing = np.zeros(len(self._kind) - RATE)
        return Belief(
            StepFilter.start(level, doubt, season, _PRIOR_WOBBLE[self._kind]),
            Counts(nothing, nothing, nothing),
        )

    def steps(self, triggers: Triggers) -> Floats:
        change = np.log1p(triggers.change)
        in_log_odds = change / max(1 - self._usual_rate, 0.5)
        stratum = np.log1p(_STRATUM_TIMES_CHANGE * triggers.change)
        return np.array([change, _SCORE_STEP, in_log_odds, stratum])[self._kind]

    def shares_of_false_alerts(self, turn: int) -> Floats:
        shares = _SHARE_OF_FALSE_ALERTS[self._kind]
        shares[STRATA:] /= max(self._seen[turn].sum(), 1)
        return np.asarray(shares)

    def after(self, belief: Belief, turn: int, triggers: Triggers) -> Belief:
        errors, variances, unread = (belief.unread + self.counts(belief, turn)).read()
        reading = Reading(
            error=np.concatenate([self.measured_errors(belief, turn), errors]),
            variance=np.concatenate(
                [[self._mix_variance[turn], self.ranks.variance[turn]], variances]
            ),
            may_begin=turn >= self.first_judged,
            step=self.steps(triggers),
            most_evidence=_MOST_EVIDENCE[self._kind],
        )
        has_stepped = belief.filter.covariance[STRATA:, OFFSET, OFFSET].any()
        return Belief(
            belief.filter.after(turn, self._terms[turn], reading),
            unread,
            belief.risks_of if has_stepped else turn + 1,
        )

    def measured_errors(self, belief: Belief, turn: int) -> Floats:
        """Of MIX and SCORE."""
        expected = belief.filter.state[:RATE] @ self._terms[turn]
        return np.asarray([np.log(self.mix_factor[turn]), self.ranks.mean[turn]] - expected)

    def counts(self, belief: Belief, turn: int) -> Counts:
        """Of RATE and the strata."""
        due, shares = self._expectation(belief, turn, self._familiar[turn])
        studies, flagged = (
            at[turn] * self._familiar[turn] for at in (self.weekly.studies, self.weekly.flagged)
        )
        # While the size of a stratum's step is in doubt, the rest speak for the tool.
        in_doubt = belief.filter.covariance[STRATA:, OFFSET, OFFSET] > _SETTLED_DOUBT**2
        settled = in_doubt @ self.members == 0
        # Where nearly every study is flagged, a share of the flags has no room to move.
        own, flags = self.members @ studies, flagged.sum()
        rest = studies.sum() - own
        has_room = (flags * shares < _FULL * own) & (flags * (1 - shares) < _FULL * rest)
        compared = (shares > 0) & (shares < 1) & has_room
        counts = np.empty((3, 1 + len(shares)))
        counts[:, 0] = flagged @ settled, due @ settled, studies @ settled
        counts[0, 1:] = self.members @ flagged * compared
        counts[2, 1:] = flags * compared
        counts[1, 1:] = counts[2, 1:] * shares
        return Counts(*counts)

    def expected_flags(self, belief: Belief, turn: int) -> Floats:
        """Of the tool, and then of each stratum."""
        due, shares = self._expectation(belief, turn)
        studies, flags = self.weekly.studies[turn], due.sum()
        own = bounded(flags * shares, flags - self._others @ studies, self.members @ studies)
        return np.append(flags, own)

    def _expectation(
        self, belief: Belief, turn: int, cells: Booleans | bool = True
    ) -> tuple[Floats, Floats]:
        """The flags due in each cell, and each stratum's share of the week's."""
        state, studies = belief.filter.state, self.weekly.studies[turn] * cells
        log_odds = state[RATE:] @ self._terms[turn]
        # A stratum that is known to have changed must not set off the other series too.
        offsets = state[STRATA:, OFFSET]
        changed, rate = np.exp(offsets @ self.members), logistic(log_odds[:1])
        risk, patient_risk = self.mix.risk[belief.risks_of], self.mix.patient_risk[belief.risks_of]
        # Relative risks must fade as the rate nears 100%, or it could never get there.
        due = studies * np.minimum(rate * (changed * risk) ** (1 - rate**8), 1)
        own, rest = (at @ (studies * changed * patient_risk) for at in (self.members, self._others))
        compared = (own > 0) & (rest > 0)
        odds = np.where(compared, own, 1) / np.where(compared, rest, 1)
        # Its own offset is in both terms.
        return due, np.where(compared, logistic(log_odds[1:] + np.log(odds) - offsets), own > 0)


def _familiar_classes(weekly: Weekly, baseline: int) -> Booleans:
    """Weeks x cells. A patient class that comes later is judged once its risk has been learnt."""
    by_class = weekly.studies @ weekly.cells.members("patient_class")
    weeks_seen = np.cumsum(by_class > 0, axis=0)
    known = (weeks_seen > _WEEKS_TO_LEARN_A_CLASS) | by_class[:baseline].any(axis=0)
    return np.asarray(known[:, weekly.cells.levels["patient_class"]])


def _mix_factor(studies: Floats, risk: Floats) -> tuple[Floats, Floats]:
    """What each week's mix multiplies the rate by, and the sampling variance of its logarithm."""
    total = studies.sum(axis=1)
    shares = studies / np.maximum(total, 1)[:, None]
    mean = np.where(total > 0, (shares * risk).sum(axis=1), 1)
    spread = (shares * (risk / mean[:, None] - 1) ** 2).sum(axis=1)
    return mean, np.where(total >= 10, spread / np.maximum(total, 1), np.inf)
