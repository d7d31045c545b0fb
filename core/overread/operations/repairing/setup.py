"""All that a model's repair settles before it trains."""

from dataclasses import dataclass, replace
from pathlib import Path

from overread.domain.audit_run import Audit
from overread.domain.errors import InputError
from overread.domain.policy import Policy
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.domain.training import Anchor, Part, TrainingSettings
from overread.domain.wording import join, label_text
from overread.jobs.training_orders import Lesson
from overread.operations.learning.cohorts import Cohort, Cohorts, cohorts_of, kept_apart
from overread.operations.operation import Context
from overread.operations.repairing.guidance import given_audit, own_audit, untouched_by
from overread.operations.repairing.requests import RunRepair
from overread.operations.training.augmenting import policy_for
from overread.repair.policy import check_allowed, policy_from_audit
from overread_models.card import name_key

_USUAL = TrainingSettings(steps=150, batch_size=16, learning_rate=3e-4)
_STEPS_WITH_NEW_CASES = 100
"""They are few, and all of one look."""
_USUAL_PIXELS = 224 * 224
_MOST_LENGTHENING = 2
_STRENGTHS: dict[Anchor, float] = {"none": 0.0, "l2sp": 0.1, "fisher": 0.1}


@dataclass(frozen=True, eq=False)
class RepairSetup:
    model: ModelVersion
    populations: tuple[Cohorts, ...]
    """The old, and the new if there are new cases."""
    guide: Audit | None
    policy: Policy
    settings: TrainingSettings
    device: Device
    notes: tuple[str, ...]

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for cohorts in self.populations for part in cohorts.parts)

    @property
    def learnt_from(self) -> list[Cohort]:
        return [each for cohorts in self.populations for each in (cohorts.fit, cohorts.select)]

    @property
    def tests(self) -> list[Cohort]:
        return [test for cohorts in self.populations for test in cohorts.tests]

    def unwatched_notes(self) -> list[str]:
        """For new weights, which move every finding's score."""
        tests = self.populations[0].tests
        unwatched = [
            label_text(name)
            for name in self.model.card.findings
            if not any(test.part.present[name] for test in tests)
        ]
        if not unwatched:
            return []
        return [
            f"The new weights also change the scores for {join(unwatched)}, which no old test "
            "study is known to have. The candidate may now miss such cases, and the gate cannot "
            "tell. Audit it on some before it is used for them."
        ]

    def lesson(self, folder: Path) -> Lesson:
        return Lesson(
            weights=self.model.weights,
            card=self.model.card,
            fit={at.fit.part.population: at.fit.examples() for at in self.populations},
            select={at.select.part.population: at.select.examples() for at in self.populations},
            policy=self.policy,
            settings=self.settings,
            device=self.device,
            folder=folder,
        )


def set_up(context: Context, request: RunRepair, model: ModelVersion) -> RepairSetup:
    _check(request)
    if not context.workspace.blobs.is_whole(model.sha256):
        raise InputError(
            f"The workspace's copy of '{model.name}' is missing or damaged. Add the model again."
        )
    guide = given_audit(context, request, model)
    populations = _populations(context, request, model)
    notes = []
    if guide:
        populations = tuple(untouched_by(guide, cohorts) for cohorts in populations)
    elif not request.new_data:
        guide = own_audit(context, request, populations[0])
        notes.append(f"No audit was named, so one was made on the selection cases: {guide.run}.")
    policy = policy_from_audit(guide, request.allow_shift) if guide else Policy()
    if not policy.shifts:
        notes += ["The audit found no shift to mend, so only mild ones were used."] * bool(guide)
        colour = populations[0].fit.selection.dataset.colour
        mild = policy_for((), model.card.modality, notes, colour=colour)
        policy = mild.model_copy(update={"left_out": policy.left_out})
    return RepairSetup(
        model=model,
        populations=populations,
        guide=guide,
        policy=policy,
        settings=_settings(request, model, populations),
        device=request.device or context.workspace.settings().device,
        notes=(*(note for cohorts in populations for note in cohorts.notes), *notes),
    )


def _check(request: RunRepair) -> None:
    if request.data is None:
        raise InputError("Give --data: labelled cases of the kind that the model was made for.")
    if request.new_data == request.data:
        raise InputError(
            f"'{request.data}' is given as both the old and the new cases. Give the cases from "
            "before the decline as --data."
        )
    if request.new_data is None:
        for name in ("new_cases", "replay"):
            if getattr(request, name) is not None:
                raise InputError(f"--{name.replace('_', '-')} goes with --new-data.")
    elif request.allow_shift and not request.from_audit:
        raise InputError("With --new-data, --allow-shift needs --from-audit.")
    check_allowed(request.allow_shift)
    if request.anchor == "none" and request.anchor_strength:
        raise InputError("Give --anchor-strength or --anchor none, not both.")


def _populations(context: Context, request: RunRepair, model: ModelVersion) -> tuple[Cohorts, ...]:
    assert request.data
    old = cohorts_of(
        context,
        request.data,
        model.card,
        population="old",
        test_split=request.split,
        label_column=request.label_column,
        ancestor=model,
    )
    if request.new_data is None:
        return (old,)
    dataset = context.workspace.datasets.get(request.new_data)
    has_split = (request.split or "").casefold() in (name.casefold() for name in dataset.splits)
    has_column = name_key(request.label_column or "") in map(name_key, dataset.columns)
    new = cohorts_of(
        context,
        dataset.name,
        model.card,
        population="new",
        test_split=request.split if has_split else None,
        label_column=request.label_column if has_column else None,
        most_to_learn=request.new_cases,
        ancestor=model,
    )
    if request.label_column and not has_column:
        note = (
            f"'{dataset.name}' has no column '{request.label_column}', so its labels are from "
            f"{new.fit.reference.source}."
        )
        new = replace(new, notes=(*new.notes, note))
    return kept_apart(old, new)


def _settings(
    request: RunRepair, model: ModelVersion, populations: tuple[Cohorts, ...]
) -> TrainingSettings:
    spec = model.card.input
    # Small images are quick, so they get more steps in about the same time.
    smallness = _USUAL_PIXELS / (spec.size[0] * spec.size[1] * (spec.depth or 1))
    steps = _STEPS_WITH_NEW_CASES if request.new_data else _USUAL.steps
    steps = round(steps * min(max(smallness, 1), _MOST_LENGTHENING))
    anchor = request.anchor or ("l2sp" if request.new_data or request.anchor_strength else "none")
    own: dict[str, object] = {"steps": steps, "anchor": anchor}
    own |= {"anchor_strength": request.anchor_strength or _STRENGTHS[anchor]}
    own |= {} if request.replay is None else {"replay": request.replay}
    images = sum(cohorts.fit.part.images for cohorts in populations)
    return request.settings(_USUAL.model_copy(update=own), images)
