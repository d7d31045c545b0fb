"""What each remedy changed, in words."""

from collections.abc import Mapping, Sequence

from overread.domain.plan import Condition
from overread.domain.training import Anchor, Training, Unfreezing
from overread.domain.wording import condition_text, count, join, label_text
from overread_models.card import Calibration

_LAYERS: dict[Unfreezing, str] = {
    "full": "All layers were trained",
    "partial": "The head and the last third of the layers were trained",
    "head": "The head was trained",
    "gradual": "The layers were thawed from the head down, and trained",
}
_ANCHORS: dict[Anchor, str] = {
    "none": "",
    "l2sp": ", anchored evenly to the original weights",
    "fisher": ", anchored to the original weights by their Fisher information",
}


def threshold_text(before: Mapping[str, float], after: Mapping[str, float]) -> str:
    moved = [name for name in after if after[name] != before[name]]
    moves = [f"{label_text(at)} from {before[at]:.6g} to {after[at]:.6g}" for at in moved]
    return f"The threshold of {join(moves)}." if moves else "No better threshold was found."


def calibration_text(lines: Mapping[str, Calibration]) -> str:
    moves = [
        f"{label_text(name)} by a slope of {at.slope:.3g} and an intercept of {at.intercept:.3g}"
        for name, at in lines.items()
    ]
    return f"The scores of {join(moves)}, on the logit scale.".replace(" -", " −")


def statistics_text(norms: int) -> str:
    return f"The statistics of {count(norms, 'batch norm')} were measured again."


def fine_tuning_text(training: Training, share_kept: float) -> str:
    settings = training.settings
    blended = f" To forget less, only {share_kept:.0%} of the change was kept." * (share_kept < 1)
    return (
        f"{_LAYERS[settings.unfreeze]} for {count(training.best_step, 'step')} of "
        f"{settings.batch_size} images{_ANCHORS[settings.anchor]}.{blended}"
    )


def replay_text(training: Training, shifts: Sequence[Condition], matched_colours: bool) -> str:
    if not training.settings.replay:
        return "No old case was replayed."
    means = ["matching their colours"] * matched_colours + [condition_text(at) for at in shifts]
    how = f"Half of them were given the new look: {'; '.join(means)}."
    return (
        f"Old cases made up {training.settings.replay:.0%} of each batch. "
        f"{how if means else 'They were not altered to look like the new.'}"
    )
