"""How much of an audit is made again for the gate, and on which studies."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from overread.domain import catalogue
from overread.domain.audit import BreakingPoint
from overread.domain.plan import AuditPlan, Condition, ShiftChoice
from overread.domain.record import Integers
from overread.domain.wording import condition_text, count, join

PASSES = 4500
"""For both models together, each pass being of one image of 224 x 224 pixels."""
_LEAST_SHARE_FOR_SHIFTS = 0.6
_USUAL_STUDIES, _FEWEST_STUDIES = 100, 60


@dataclass(frozen=True)
class Retest:
    conditions: tuple[Condition, ...]
    studies: int
    dropped: tuple[Condition, ...] = ()
    """For want of time."""


def with_targets(plan: AuditPlan, targets: Sequence[Condition]) -> AuditPlan:
    """The plan has yet to be settled."""
    missing = (at for at in targets if at not in plan.conditions)
    added = [ShiftChoice(name=at.shift, levels=(at.level,)) for at in missing]
    return plan.model_copy(update={"shifts": (*plan.shifts, *added), "probes": False})


def telling_levels(
    plan: AuditPlan, targets: Collection[Condition], points: Sequence[BreakingPoint], modality: str
) -> list[Condition]:
    """The targets; then for each other shift and direction, the level at which the original
    broke if that is met in practice, or else the severest that is."""
    broke = {Condition(shift=at.shift, level=at.level) for at in points if at.verdict == "breaks"}
    directions: dict[tuple[str, bool], list[Condition]] = defaultdict(list)
    for at in plan.conditions[1:]:
        upward = (at.level or 0) > (catalogue.shift(at.shift).identity or 0)
        directions[at.shift, upward].append(at)
    chosen = []
    for (name, _), levels in directions.items():
        severity = catalogue.shift(name).severity
        everyday = [at for at in levels if plan.is_plausible(at, modality)]
        everyday.sort(key=lambda at: severity(at.level))
        breaking = [at for at in everyday if at in broke]
        chosen += [at for at in levels if at in targets] or breaking[:1] or everyday[-1:]
    return sorted(chosen, key=lambda at: (at not in targets, at not in broke))


def within_budget(
    conditions: Sequence[Condition], targets: int, studies: int, cost: float, spent: float
) -> Retest:
    """`cost` is the passes of one study, and `spent` those of all unchanged images, for one model.
    The first conditions are the targets, which are never dropped."""
    affordable = max(PASSES / 2 - spent, _LEAST_SHARE_FOR_SHIFTS * PASSES / 2) / cost
    kept = max(targets, 1, int(affordable / min(studies, _USUAL_STUDIES)))
    each = int(affordable / max(1, len(conditions[:kept])))
    sample = min(studies, max(_FEWEST_STUDIES, each))
    return Retest(tuple(conditions[:kept]), sample, tuple(conditions[kept:]))


def stratified_sample(truth: Integers, size: int, seed: int) -> list[int]:
    """Each next study is of the class that has fewest so far. Scores play no part in it."""
    if size >= len(truth):
        return list(range(len(truth)))
    order = np.random.default_rng(seed).permutation(len(truth))
    classes = np.concatenate([truth == 1, truth == 0], axis=1)[order]
    free, held = np.ones(len(truth), dtype=bool), np.zeros(classes.shape[1])
    for _ in range(size):
        offered = classes & free[:, None]
        neediest = np.where(offered.any(axis=0), held, np.inf).argmin()
        chosen = (offered[:, neediest] if offered.any() else free).argmax()
        free[chosen] = False
        held += classes[chosen]
    return sorted(order[~free].tolist())


def cut_notes(retest: Retest, planned: int, studies: int) -> Iterator[str]:
    cuts = []
    if len(retest.conditions) < planned:
        cuts.append(
            f"at {len(retest.conditions)} of its {count(planned, 'level')}: where the model "
            "failed, or else at each shift's severest everyday level"
        )
    if retest.studies < studies:
        cuts.append(
            f"on a random {retest.studies:,} of the {studies:,} old test studies, with the "
            "classes as even as they allow"
        )
    if cuts:
        dropped = join([condition_text(at) for at in retest.dropped])
        also = f" Left out altogether: {dropped}." if dropped else ""
        yield (
            f"To save time, the audit was run again {'; and '.join(cuts)}.{also} "
            "--full-audit runs all of it."
        )
