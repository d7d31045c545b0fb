"""The choices that training and repair both offer. None leaves a choice to Overread."""

from typing import Annotated

from pydantic import Field

from overread.domain.training import Loss, TrainingSettings, Unfreezing
from overread.operations.fields import Argument, DeviceChoice
from overread.operations.operation import Request


class LearningOptions(Request):
    label_column: Annotated[str | None, Argument("COLUMN")] = Field(
        None, description="the table's column that holds the labels (default: found by name)"
    )
    epochs: float | None = Field(
        None, gt=0, le=10_000, description="the most passes over the training images"
    )
    steps: int | None = Field(None, ge=1, description="the most batches, in place of --epochs")
    batch_size: int | None = Field(None, ge=2, le=4096, description="images in a batch")
    learning_rate: float | None = Field(None, gt=0, le=1, description="at its peak")
    unfreeze: Unfreezing | None = Field(
        None, description="train all layers, the later ones, the head, or more and more of them"
    )
    loss: Loss | None = Field(None, description="weighted and focal losses favour rare classes")
    no_resampling: bool = Field(
        False, description="draw images as they come, instead of each class equally often"
    )
    seed: int = Field(0, ge=0, lt=2**32, description="for the order of cases and all random draws")
    device: DeviceChoice = None

    def settings(self, usual: TrainingSettings, images: int) -> TrainingSettings:
        """The usual settings, but for those that were given."""
        names = ("steps", "batch_size", "learning_rate", "unfreeze", "loss")
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        batch_size = self.batch_size or usual.batch_size
        if self.steps is None:
            drawn = self.epochs * images if self.epochs else usual.steps * usual.batch_size
            given["steps"] = max(1, round(drawn / batch_size))
        # A weighted loss on resampled classes would correct their imbalance twice.
        resample = not self.no_resampling and given.get("loss", usual.loss) != "weighted"
        return usual.model_copy(update=given | {"resample": resample, "seed": self.seed})
