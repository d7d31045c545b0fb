"""What to train, on what, and how."""

from typing import Annotated

from pydantic import Field

from overread.operations.fields import Argument, DataName, NewName
from overread.operations.learning.options import LearningOptions
from overread_models.card import Modality, TaskKind

SCRATCH, HUB = "scratch", "hub"


class Train(LearningOptions):
    data: DataName
    architecture: str = Field(
        min_length=1,
        description="a torchvision or timm name, such as resnet18, densenet121, vgg16, "
        "inception_v3 or efficientnet_v2_s",
    )
    name: NewName
    split: Annotated[str | None, Argument("NAME")] = Field(
        None, description="test on this split alone (default: on each but train and val)"
    )
    weights: Annotated[str, Argument("scratch|hub|HUB_NAME|FILE")] = Field(
        SCRATCH, description="what to start from; hub downloads the usual pretrained weights"
    )
    size: int | None = Field(
        None, ge=8, le=4096, description="the input's side in pixels (default: to suit the images)"
    )
    depth: int | None = Field(
        None, ge=2, le=1024, description="the slices that a 3-D network takes (default: up to 64)"
    )
    window: Annotated[tuple[str, ...], Argument("NAME")] = Field(
        (), description="for CT, one window or three: lung, soft_tissue, brain, bone or wide"
    )
    task: TaskKind | None = Field(None, description="default: as the labels show")
    label: Annotated[tuple[str, ...], Argument("NAME")] = Field(
        (), description="a finding or class to learn (default: all); for numbered classes, names"
    )
    modality: Modality | None = Field(None, description="default: as the DICOM files say")
    intended_use: Annotated[str, Argument("TEXT")] = Field("", description="for the model's card")
    patience: int | None = Field(
        None, ge=1, description="stop after this many passes without a gain (default: 8 or more)"
    )
    augment: Annotated[tuple[str, ...], Argument("SHIFT")] = Field(
        (), description="a shift to train under, or none (default: a mild set for the modality)"
    )

    def needs_approval(self) -> str:
        return "training a model"
