"""Which studies each cell needs, and when it has seen enough.

Each class of each finding is taken in one random order, and looked at after 30 studies and then
after every further fifth. The rule sees only scores, so the cache never changes its course.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from overread.domain.audit import CLASS_OF, FALSE_FINDING_SHARES
from overread.domain.plan import AuditPlan
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.scores import UNKNOWN
from overread.metrics.sequential import log_wealth_above, log_wealth_below
from overread.metrics.significance import sign_flip_p_value

RISK = 0.025
"""Of stopping on the other side of the limit from where all the studies would put the fall."""
_FIRST_LOOK = 30
_GROWTH = 1.2
_WORTH_SKIPPING = 1.15
# With these, `_margin` is a little wider than the interval that the analysis will report.
_Z, _SKEW = 2.33, 1.2
_USUALLY_ENOUGH_TIMES_LIMIT = 7


def look_sizes(population: int) -> Iterator[int]:
    """The last is the whole."""
    size = _FIRST_LOOK
    while size * _WORTH_SKIPPING < population:
        yield size
        size = math.ceil(size * _GROWTH)
    yield population


def early_penalty(population: int) -> float:
    """The factor on a p-value taken at an early look, which keeps all such looks to their share."""
    early_looks = sum(1 for _ in look_sizes(population)) - 1
    return (
        max(1, early_looks) * FALSE_FINDING_SHARES["shifts"] / FALSE_FINDING_SHARES["early_looks"]
    )


def usual_share(classes: Integers, plan: AuditPlan) -> float:
    """Of the studies, for estimating the time. It is a rule of thumb, and decides nothing."""
    required = {CLASS_OF[floor.measure] for floor in plan.floors}
    needed = np.zeros(len(classes))
    for column, kind in product(classes.T, (0, 1, UNKNOWN)):
        if (members := column == kind).any():
            share = 1 if kind in required else _usually_enough(plan) / members.sum() + 1 / 6
            needed[members] = np.maximum(needed[members], min(1, share))
    return float(needed.mean())


def _usually_enough(plan: AuditPlan) -> int:
    return max(_FIRST_LOOK, round(_USUALLY_ENOUGH_TIMES_LIMIT / plan.tolerance))


class Sampler:
    """Call `next_studies`, score them, and give their calls to `look`, until `finished`.

    `classes` is studies x findings: the labels or, without any, the baseline's calls. Studies of
    UNKNOWN class decide nothing, and are sampled for as long as the others are. Those that are not
    in `order` are never asked for.
    """

    def __init__(
        self,
        classes: Integers,
        patients: Integers,
        order: Integers,
        plan: AuditPlan,
        *,
        labelled: bool,
    ) -> None:
        self._classes, self._patients, self._plan = classes, patients, plan
        self._labelled = labelled
        studies, findings = classes.shape
        shifted = len(plan.conditions) - 1
        self._members = {
            (finding, kind): members
            for finding, kind in product(range(findings), (0, 1, UNKNOWN))
            if len(members := order[classes[order, finding] == kind])
        }
        self._looks = {key: look_sizes(len(at)) for key, at in self._members.items()}
        self._size = dict.fromkeys(self._members, 0)
        self._open = {key: np.ones(shifted, dtype=bool) for key in self._members}
        self._reach = {key: np.zeros(shifted, dtype=int) for key in self._members}
        self._entered = np.zeros(studies, dtype=bool)
        self._lost = np.zeros(studies, dtype=bool)
        self._broken = np.zeros((findings, shifted), dtype=bool)
        self._losses = np.zeros((shifted, studies, findings), dtype=np.int8)
        self._tests = shifted * 2 * int((classes != UNKNOWN).any(axis=0).sum())

    @property
    def finished(self) -> bool:
        return not any(each.any() for each in self._open.values())

    def next_studies(self) -> tuple[Integers, Booleans]:
        """The studies that are new at the next look, and shifted conditions x those: what to score.

        A study is scored at once under all that it may be needed for, so it is decoded only once.
        """
        fresh = np.zeros_like(self._entered)
        for key, members in self._members.items():
            if self._open[key].any():
                self._size[key] = next(self._looks[key])
                self._reach[key][self._open[key]] = self._size[key]
                fresh[members[: self._size[key]]] = True
        studies = np.flatnonzero(fresh & ~self._entered)
        self._entered |= fresh
        wanted = np.zeros((len(self._losses), len(studies)), dtype=bool)
        for (finding, kind), is_open in self._open.items():
            wanted |= is_open[:, None] & (self._classes[studies, finding] == kind)
        return studies, wanted

    def look(self, studies: Integers, calls: Booleans, lost: Booleans) -> None:
        """`calls` is conditions x those studies x findings, the baseline first."""
        right = (calls == self._classes[studies]).astype(np.int8)
        self._losses[:, studies] = right[0] - right[1:]
        self._lost[studies] = lost
        calm = {}
        for key, members in self._members.items():
            if self._size[key] == len(members):
                self._open[key][:] = False
            elif key[1] != UNKNOWN and self._open[key].any():
                calm[key] = self._judge(*key)
        # The cell's verdict is settled. Go on only if its other error may be rising too.
        for key, is_calm in calm.items():
            self._open[key] &= ~(self._broken[key[0]] & is_calm)
        deciding = [key for key in self._members if key[1] != UNKNOWN]
        busy = np.any([self._open[key] for key in deciding], axis=0)
        cut = np.any([self._reach[key] < len(self._members[key]) for key in deciding], axis=0)
        for key in self._members.keys() - deciding:
            self._open[key] &= busy | ~cut

    def used(self) -> Booleans:
        """Conditions x studies x findings, the baseline first."""
        used = np.ones((len(self._losses) + 1, *self._classes.shape), dtype=bool)
        for (finding, kind), members in self._members.items():
            reach = self._reach[finding, kind]
            used[1:, members, finding] = np.arange(len(members)) < reach[:, None]
        return used

    def likely_left(self) -> int:
        """Studies under conditions, for the progress bar."""
        left = np.zeros(self._classes.shape[1], dtype=int)
        for key, members in self._members.items():
            size = self._size[key]
            likely = min(len(members), max(_usually_enough(self._plan), 2 * size))
            left[key[0]] += self._open[key].sum() * (likely - size)
        return int(left.max())

    def _judge(self, finding: int, kind: int) -> Booleans:
        """Closes the conditions that are settled. Gives those whose fall so far is small."""
        key, limit = (finding, kind), self._plan.tolerance
        members = self._members[key]
        population = int((~self._lost[members]).sum())
        seen = members[: self._size[key]]
        seen = seen[~self._lost[seen]]
        calm = np.zeros_like(self._open[key])
        if not len(seen):
            return calm
        rows = np.flatnonzero(self._open[key])
        losses = self._losses[rows[:, None], seen, finding].astype(int)
        patients = np.unique(self._patients[seen], return_inverse=True)[1]
        fall, margin = losses.mean(axis=1), _margin(losses, patients)
        enough = -math.log(RISK)
        holds = (log_wealth_below(losses, population, limit) >= enough) & (fall + margin < limit)
        breaks = (log_wealth_above(losses, population, limit) >= enough) & (fall > limit)
        if self._labelled:
            least = FALSE_FINDING_SHARES["shifts"] / early_penalty(population) / self._tests
            for at in np.flatnonzero(breaks):
                breaks[at] = sign_flip_p_value(losses[at], patients) < least
        else:
            breaks &= fall - margin > limit
        # The rule is about falls. Whether a required figure is met takes every study.
        if self._labelled and any(CLASS_OF[at.measure] == kind for at in self._plan.floors):
            holds[:] = False
        self._open[key][rows[holds | breaks]] = False
        self._broken[finding, rows[breaks]] = True
        calm[rows] = fall <= limit / 2
        return calm


def _margin(losses: Integers, patients: Integers) -> Floats:
    """How far the fall may be from that in all such patients, given that some have many studies."""
    sizes = np.bincount(patients)
    size = (sizes**2).sum() / len(patients)
    by_patient = np.array([np.bincount(patients, weights=row) for row in losses])
    spread = np.sqrt((by_patient**2).sum(axis=1) + size**2)
    return np.asarray((_Z * spread + _SKEW * size) / len(patients))
