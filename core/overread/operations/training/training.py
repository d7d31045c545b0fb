"""Training a new model, from a labelled data set to a registered model with its card."""

from dataclasses import dataclass
from pathlib import Path

from overread.domain.policy import Policy
from overread.domain.settings import Device
from overread.domain.trained import TrainedModel
from overread.domain.training import Training
from overread.domain.version import __version__
from overread.domain.wording import count
from overread.jobs.starting_orders import WriteStart
from overread.jobs.training_orders import Lesson, TrainNetwork
from overread.operations.learning.cohorts import Cohorts, cohorts_of
from overread.operations.learning.registering import keep, require_free_name, staged
from overread.operations.learning.resuming import resumable
from overread.operations.operation import Context, operation
from overread.operations.selection import select
from overread.operations.training.augmenting import policy_for
from overread.operations.training.budget import settings_for
from overread.operations.training.drafting import draft_card
from overread.operations.training.origins import Origin, hub_origin, local_origin
from overread.operations.training.requests import Train
from overread.operations.training.target import target_of
from overread.operations.training.testing import held_out_results
from overread.store.files import sha256_of, temporary_folder
from overread_models.card import ModelCard


@dataclass(frozen=True)
class _Groundwork:
    card: ModelCard
    colour: bool
    policy: Policy
    cohorts: Cohorts
    origin: Origin


@operation("train", recorded=True, asking_approves=True)
def train(context: Context, request: Train) -> TrainedModel:
    """Train a model on labelled studies, and test it on patients that it never saw."""
    notes: list[str] = []
    ground = _groundwork(context, request, notes)
    cohorts, origin, policy = ground.cohorts, ground.origin, ground.policy
    device = request.device or context.workspace.settings().device
    with temporary_folder() as scratch:
        weights = scratch / "start.safetensors"
        start = context.workers.ask(_start_order(request, ground, device, weights), context.job)
        notes += start.notes
        images, pretrained = cohorts.fit.part.images, origin.weights is not None
        settings = settings_for(request, start, images, notes, pretrained=pretrained)
        lesson_parts = (sha256_of(weights), start.card, cohorts.parts, policy, settings)
        with resumable(context, request.name, *lesson_parts) as folder:
            fit, chosen = cohorts.fit.examples(), cohorts.select.examples()
            lesson = Lesson(
                weights, start.card, {"old": fit}, {"old": chosen}, policy, settings, device, folder
            )
            trained = context.workers.ask(TrainNetwork(lesson), context.job)
            if lost := len(trained.unreadable):
                notes.append(f"Left out of the training as unreadable: {count(lost, 'image')}.")
            card = _with_history(context, trained.card, ground, trained.training)
            model = staged(context, request.name, trained.weights, card)
            results = [
                row
                for cohort in cohorts.tests
                for row in held_out_results(context, model, cohort, device, notes)
            ]
            keep(context, model, [cohorts.fit, cohorts.select], origin.ancestor)
    return TrainedModel(
        run=context.run_id,
        name=model.name,
        sha256=model.sha256,
        card=model.card,
        started_from=origin.words,
        labels_from=cohorts.fit.reference.source,
        results=tuple(results),
        parts=cohorts.parts,
        policy=policy,
        training=trained.training,
        notes=tuple(dict.fromkeys(notes)),
    )


def _groundwork(context: Context, request: Train, notes: list[str]) -> _Groundwork:
    """Whatever can be refused without a network is refused before the download."""
    require_free_name(context.workspace, request.name)
    selection = select(context.workspace, request.data, None)
    target, cases = target_of(selection, request), selection.cases
    origin = local_origin(context, request)
    card = draft_card(request, target, cases, origin.card if origin else None, notes)
    colour = 2 * sum(case.image.colour for case in cases) > len(cases)
    policy = policy_for(request.augment, card.modality, notes, colour=colour)
    if origin and origin.weights:
        notes.append(
            "If the starting weights learnt from any of these patients outside Overread, the test "
            "flatters the model."
        )
    cohorts = cohorts_of(
        context,
        request.data,
        card,
        population="old",
        test_split=request.split,
        label_column=target.column,
        ancestor=origin.ancestor if origin else None,
    )
    notes += cohorts.notes
    return _Groundwork(card, colour, policy, cohorts, origin or hub_origin(context, request, card))


def _start_order(request: Train, ground: _Groundwork, device: Device, out: Path) -> WriteStart:
    return WriteStart(
        card=ground.card.model_copy(update={"architecture": ground.origin.architecture}),
        size_is_given=request.size is not None,
        colour=ground.colour,
        weights=ground.origin.weights,
        weights_card=ground.origin.card,
        seed=request.seed,
        device=device,
        out=out,
    )


def _with_history(
    context: Context, card: ModelCard, ground: _Groundwork, training: Training
) -> ModelCard:
    fit, settings = ground.cohorts.fit.part, training.settings
    history = {
        "trained_with": f"Overread {__version__}",
        "run": context.run_id,
        "data_set": fit.data,
        "studies_fitted": fit.studies,
        "studies_for_selection": ground.cohorts.select.part.studies,
        "data_sha256": fit.sha256,
        "started_from": ground.origin.words,
        "augmentation": [each.shift for each in ground.policy.shifts],
        "step_kept": training.best_step,
        **settings.model_dump(
            include={"steps", "batch_size", "learning_rate", "unfreeze", "loss", "resample", "seed"}
        ),
    }
    return card.model_copy(update={"training": history})
