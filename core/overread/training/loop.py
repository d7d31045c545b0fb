"""The training loop: AdamW on a cosine, keeping the weights that do best in selection."""

import math
import time
from collections.abc import Generator, Iterator
from statistics import fmean
from typing import Any

import torch

from overread.domain.errors import InputError
from overread.domain.lessons import Answers, accuracies, mean_error
from overread.domain.training import Curve, CurvePoint, Population, Training
from overread.inference.devices import describe
from overread.jobs.job import Progress
from overread.jobs.training_orders import Lesson
from overread.training.anchors import WeightAnchor, fisher_sample
from overread.training.batches import Batches
from overread.training.checkpoints import Standing, load_checkpoint, save_checkpoint
from overread.training.layers import Layers
from overread.training.losses import Objective
from overread.training.pupil import Pupil
from overread.training.scoring import Sitting

TRAINING = "Training"
_WARMING_UP = 0.1
_AVERAGED = 0.12
"""About this share of the steps is in the average of the weights."""
_LARGEST_GRADIENT = 5.0
_LEEWAY_WITH_NEW_CASES = 0.01
"""The few that are selected on are soon all right, and then show nothing of later progress."""
_POINTS = 40
_SECONDS_BETWEEN_CHECKPOINTS = 20.0
_FISHER_BATCHES, _FISHER_BATCH_SIZE = 12, 8


def rate_at(step: int, steps: int) -> float:
    """As a share of the peak."""
    warm = max(1, round(_WARMING_UP * steps))
    if step < warm:
        return (step + 1) / warm
    return (1 + math.cos(math.pi * (step + 1 - warm) / (steps + 1 - warm))) / 2


def _half_precision(device: torch.device) -> torch.dtype | None:
    if device.type != "cuda":
        return None
    has_bfloat = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if has_bfloat else torch.float16


class Trainer:
    def __init__(self, lesson: Lesson, pupil: Pupil, batches: Batches, selection: Sitting) -> None:
        self._folder, self._settings = lesson.folder, lesson.settings
        self._pupil, self._batches, self._selection = pupil, batches, selection
        settings = lesson.settings
        pupil.runner.to(pupil.device)
        # A norm's statistics are weights too, and without old cases they would drift unanchored.
        keep_statistics = settings.anchor != "none" and not batches.replays
        self._layers = Layers(pupil.network, settings.unfreeze, keep_statistics=keep_statistics)
        self._parameters = self._layers.learning_parameters()
        self._anchor = None
        if settings.anchor != "none":
            self._anchor = WeightAnchor(self._parameters, settings.anchor_strength)
        self._objective = Objective(lesson.card, settings, batches.prevalence)
        self._optimiser = torch.optim.AdamW(
            self._parameters, weight_decay=settings.weight_decay, fused=True
        )
        self._half = _half_precision(pupil.device)
        self._scaler = torch.GradScaler(pupil.device.type, enabled=self._half == torch.float16)
        self._standing = Standing()
        self._leeway = _LEEWAY_WITH_NEW_CASES if "new" in lesson.select else 0.0
        self._start: dict[Population, float] = {}

    def train(self, start: dict[Population, float]) -> Generator[Progress, None, Training]:
        """Leaves the best weights in the pupil. `start` is how it did before, for the curve."""
        self._start = start
        yield from self._weigh_the_anchor()
        self._standing = standing = load_checkpoint(self._folder, self._parts)
        resumed_from, saved_at = standing.step or None, time.monotonic()
        while standing.step < self._settings.steps and not self._is_out_of_patience:
            began = time.monotonic()
            loss = self._step(standing.step)
            self._update_the_average()
            answers = yield from self._check(standing.step + 1)
            self._note(loss, answers, time.monotonic() - began)
            if time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                saved_at = self._save()
            try:
                yield self._progress()
            except GeneratorExit:
                self._save()
                raise
        self._save()
        if standing.last_error < standing.best_error + self._leeway:
            standing.best, standing.best_step = standing.average, standing.step
        self._pupil.network.load_state_dict(standing.best)
        self._pupil.runner.eval()
        return Training(
            settings=self._settings,
            curve=self._curve(),
            best_step=standing.best_step,
            stopped_early=standing.step < self._settings.steps,
            resumed_from=resumed_from,
            device=describe(self._pupil.device),
            precision=f"mixed, {str(self._half).split('.')[1]}" if self._half else "float32",
            trained_parameters=sum(each.numel() for each in self._parameters),
            seconds=round(standing.seconds, 1),
        )

    @property
    def _parts(self) -> dict[str, Any]:
        return {"network": self._pupil.network, "optimiser": self._optimiser, "scale": self._scaler}

    @property
    def _is_out_of_patience(self) -> bool:
        return self._standing.checks_without_gain >= (self._settings.patience or math.inf)

    def _weigh_the_anchor(self) -> Iterator[Progress]:
        if not self._anchor or self._settings.anchor != "fisher":
            return
        self._layers.prepare(1.0)
        self._pupil.runner.eval()
        chance = torch.Generator().manual_seed(self._settings.seed)
        total = [torch.zeros_like(each) for each in self._parameters]
        for number in range(_FISHER_BATCHES):
            yield Progress("Finding which weights the old cases need", number / _FISHER_BATCHES)
            outputs = self._pupil.runner(self._batches.old_as_they_are(number, _FISHER_BATCH_SIZE))
            sample = fisher_sample(outputs, self._pupil.card, self._parameters, chance)
            total = [sum_so_far + each for sum_so_far, each in zip(total, sample, strict=True)]
        self._anchor.weigh_by(total)

    def _step(self, step: int) -> float:
        settings, batch = self._settings, self._batches.at(step)
        self._layers.prepare(step / settings.steps)
        for group in self._optimiser.param_groups:
            group["lr"] = settings.learning_rate * rate_at(step, settings.steps)
        # For dropout.
        torch.manual_seed(settings.seed * 2**31 + step)
        with torch.autocast(self._pupil.device.type, self._half, enabled=bool(self._half)):
            outputs = self._pupil.runner(batch.inputs)
        loss = self._objective(outputs, batch.truth)
        if not math.isfinite(value := loss.item()):
            raise InputError(
                f"The training diverged at step {step + 1}. Try a lower --learning-rate than "
                f"{settings.learning_rate:g}."
            )
        self._optimiser.zero_grad()
        torch.autograd.backward(self._scaler.scale(loss))
        self._scaler.unscale_(self._optimiser)
        torch.nn.utils.clip_grad_norm_(self._parameters, _LARGEST_GRADIENT)
        if self._anchor:
            self._anchor.pull()
        self._scaler.step(self._optimiser)
        self._scaler.update()
        return value

    def _check(self, done: int) -> Generator[Progress, None, dict[Population, Answers]]:
        if not self._is_due(done, self._settings.checks):
            return {}
        latest = self._pupil.weights()
        self._pupil.network.load_state_dict(self._standing.average)
        answers = yield from self._selection.sit(self._pupil.scorer(), lambda _: self._progress())
        # A scorer that is short of memory takes the network to the CPU.
        self._pupil.network.to(self._pupil.device).load_state_dict(latest)
        return answers

    def _update_the_average(self) -> None:
        """Small batches make the weights and the norms' statistics jitter from step to step."""
        share = 1 / max(1, min(self._standing.step + 1, _AVERAGED * self._settings.steps))
        average = self._standing.average
        for name, latest in self._pupil.network.state_dict().items():
            if name in average and latest.is_floating_point():
                average[name] = average[name].to(latest).lerp(latest, share)
            else:
                average[name] = latest.clone()

    def _is_due(self, done: int, times: int) -> bool:
        steps = self._settings.steps
        return done * times // steps > (done - 1) * times // steps

    def _note(self, loss: float, answers: dict[Population, Answers], seconds: float) -> None:
        standing, card = self._standing, self._pupil.card
        standing.step += 1
        standing.seconds += seconds
        standing.losses.append(loss)
        if answers or self._is_due(standing.step, _POINTS):
            mean, selection = fmean(standing.losses), accuracies(card, answers)
            standing.points.append(CurvePoint(step=standing.step, loss=mean, selection=selection))
            standing.losses.clear()
        if not answers:
            return
        standing.checks_without_gain += 1
        standing.last_error = error = mean_error(card, answers)
        if not error >= standing.best_error:
            standing.best, standing.best_step = dict(standing.average), standing.step
            standing.best_error, standing.checks_without_gain = error, 0

    def _save(self) -> float:
        save_checkpoint(self._folder, self._standing, self._parts)
        return time.monotonic()

    def _curve(self) -> Curve:
        points = tuple(self._standing.points)
        return Curve(steps=self._settings.steps, points=points, start=self._start)

    def _progress(self) -> Progress:
        return Progress(TRAINING, self._standing.step / self._settings.steps, curve=self._curve())
