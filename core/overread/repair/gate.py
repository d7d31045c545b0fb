"""The gate's whole judgement: a pure function of both models' scores on the test studies."""

from collections.abc import Iterator, Sequence

from overread.domain import catalogue
from overread.domain.gate import Change, Gate, ShiftChange
from overread.domain.plan import Condition
from overread.domain.strata import NOT_STATED
from overread.domain.subgroups import FEWEST_PATIENTS, RARE, group_text
from overread.domain.wording import condition_text, join, label_text
from overread.jobs.gate_orders import JudgeCandidate, Tested
from overread.repair import gate_checks as checks
from overread.repair.gate_changes import DECISIONS, EVERYTHING, RANKING, Measuring
from overread.repair.gate_places import Place, places_of
from overread.repair.gate_verdict import conclude


def judge(order: JudgeCandidate) -> Gate:
    changes: list[Change] = []
    groups: list[Place] = []
    # The gain is judged on what comes first: new cases, else shifted images, else old cases.
    for tested in sorted(order.cohorts, key=lambda at: (at.population != "new", -len(at.truth))):
        measuring = Measuring(order.cards, tested, order.seed, order.resamples)
        (whole,) = places_of(measuring.changes(EVERYTHING))
        changes += whole.changes
        groups += _groups(measuring, tested, whole)
    mended, shifts = _under_shift(order)
    changes = sorted([*mended, *changes], key=lambda at: at.population != "new")
    modality, criteria = order.cards[0].modality, order.criteria
    fair = [
        place
        for condition, place in shifts.items()
        if not catalogue.shift(condition.shift).spoils_anatomy(modality)
    ]
    checked = (
        checks.gain_check(changes, criteria),
        checks.forgetting_check(changes, criteria),
        checks.subgroup_check(groups, criteria),
        checks.calibration_check(changes, criteria),
        checks.audit_check(fair, criteria),
    )
    by_shift = tuple(
        ShiftChange(
            condition=condition,
            plausible=place.plausible,
            target=condition in order.targets,
            **{name: getattr(place.overall()[0], name) for name in ("before", "after", "change")},
        )
        for condition, place in shifts.items()
    )
    gate = conclude(checked, changes, criteria, list(_findings_left_out(changes)))
    return gate.model_copy(update={"shifts": by_shift})


def _under_shift(order: JudgeCandidate) -> tuple[Sequence[Change], dict[Condition, Place]]:
    """The mean over the targets, and each shift by itself."""
    if order.shifted is None:
        return (), {}
    measuring = Measuring(order.cards, order.shifted, order.seed, order.resamples)
    conditions = order.shifted.conditions
    places = {
        at: Place(
            _images_with(at),
            measuring.changes(DECISIONS, [row]),
            at in order.plausible,
        )
        for row, at in enumerate(conditions)
    }
    targets = [row for row, at in enumerate(conditions) if at in order.targets]
    # The sample evens out the classes, which would falsify a figure of calibration.
    return (measuring.changes(RANKING, targets) if targets else ()), places


def _images_with(condition: Condition) -> str:
    name = condition_text(condition)
    return f"images with {name[0].lower() + name[1:] if name[1].islower() else name}"


def _groups(measuring: Measuring, tested: Tested, whole: Place) -> Iterator[Place]:
    for factor in tested.factors:
        for code, group in enumerate(factor.groups.values):
            among = factor.groups.codes == code
            if group in (RARE, NOT_STATED) or among.all():
                continue
            if len(set(tested.patients[among].tolist())) >= FEWEST_PATIENTS:
                subject = f"{whole.subject} with {group_text(factor.name, group)}"
                yield Place(subject, measuring.changes(DECISIONS, among=among), whole=whole)


def _findings_left_out(changes: Sequence[Change]) -> Iterator[str]:
    for place in places_of(changes):
        balanced = [at for at in place.changes if at.metric == "balanced_accuracy"]
        lacking = [label_text(at.label) for at in balanced if at.label and at.change.not_estimable]
        if lacking and not balanced[0].change.not_estimable:
            yield (
                f"The means on {place.subject} leave out {join(lacking)}, for want of studies "
                "both with and without the finding."
            )
