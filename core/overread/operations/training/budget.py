"""How long and how fast a new model learns, unless the request says."""

import math

from overread.domain.training import TrainingSettings
from overread.jobs.starting_orders import Start
from overread.operations.training.requests import Train

_CPU_OPERATIONS = 1e13
"""Summed over the inputs drawn. Arithmetic and not time, so that a command can be repeated."""
_LEAST_PASSES, _MOST_PASSES = 2, 20
_STEPS_FOR_FEW_IMAGES = 100
_PATIENCE = 8
_STEPS_TO_SETTLE = 100
"""A new network's norms lag this long behind its weights, and until then it may score by chance."""
_COSTLY_INPUT = 2e9
_WEIGHT_DECAY = 0.01
# By whether it is pretrained and has batch norm. Without that, as in VGG, a high rate kills it.
_RATES = {(False, True): 1e-3, (True, True): 2e-4, (False, False): 1e-4, (True, False): 5e-5}


def settings_for(
    request: Train, start: Start, images: int, notes: list[str], *, pretrained: bool
) -> TrainingSettings:
    batch_size = 16 if start.operations > _COSTLY_INPUT and not start.on_gpu else 32
    batch_size = max(2, min(batch_size, images))
    drawn = ample = max(_MOST_PASSES * images, _STEPS_FOR_FEW_IMAGES * batch_size)
    if not start.on_gpu:
        affordable = round(_CPU_OPERATIONS / max(start.operations, 1))
        drawn = min(ample, max(affordable, _LEAST_PASSES * images))
    if drawn < ample and request.steps is None and request.epochs is None:
        notes.append(
            f"To end soon on a CPU, it was given only {drawn / images:.0f} passes over the "
            "images. More (--epochs), or a smaller --size, may give a better model."
        )
    if not pretrained and request.unfreeze not in (None, "full"):
        notes.append("Without --weights, the layers that --unfreeze holds back are random ones.")
    usual = TrainingSettings(
        steps=math.ceil(drawn / batch_size),
        batch_size=batch_size,
        learning_rate=_RATES[pretrained, start.has_batch_norm],
        weight_decay=_WEIGHT_DECAY,
    )
    settings = request.settings(usual, images)
    passes = round(settings.steps * settings.batch_size / images)
    checks = min(max(passes, 1), settings.steps)
    patience = max(_PATIENCE, math.ceil(_STEPS_TO_SETTLE * checks / settings.steps))
    return settings.model_copy(update={"checks": checks, "patience": request.patience or patience})
