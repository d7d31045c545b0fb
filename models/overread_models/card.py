"""The model card: inert facts without which weights cannot be run or their outputs read."""

import re
import unicodedata
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

Modality = Literal[
    "radiograph", "ct", "mr", "ultrasound", "histology", "dermatology", "fundus", "other"
]
TaskKind = Literal["binary", "multiclass", "multilabel"]
Intensity = Literal["display", "stored", "min_max", "hu"]
HeadLayer = Literal[
    "linear",
    "batchnorm",
    "layernorm",
    "dropout",
    "relu",
    "leakyrelu",
    "elu",
    "gelu",
    "silu",
    "hardswish",
    "mish",
    "tanh",
    "sigmoid",
    "softmax",
    "logsoftmax",
]

DEFAULT_THRESHOLD = 0.5
_NO_FINDING_NAMES = frozenset(
    {"normal", "negative", "neg", "nofinding", "nofindings", "healthy", "control"}
    | {"absent", "none", "no", "0", "false"}
)

Side = Annotated[int, Field(ge=8, le=4096)]
Position = Annotated[int, Field(ge=0, strict=True)]
Number = Annotated[float, Field(allow_inf_nan=False)]


def name_key(name: str) -> str:
    """A name without the case, spacing and punctuation that people vary."""
    plain = unicodedata.normalize("NFKC", name).casefold().strip().replace("−", "-")
    key = re.sub(r"[\W_]+", "", plain)
    # "TB+", "TB-" and "?TB" are three different things.
    signs = ("?" if "?" in plain[:1] else "") + (plain[-1:] if plain[-1:] in "+-" else "")
    return key and key + signs


def means_no_finding(label: str) -> bool:
    denial = r"(no|not|non|without)[\W_].+|.+[\W_](negative|neg|absent)|.+-"
    return name_key(label) in _NO_FINDING_NAMES or bool(re.fullmatch(denial, label.casefold()))


class InputSpec(BaseModel):
    """How an image becomes the model's input."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    size: tuple[Side, Side]
    depth: Annotated[int, Field(ge=2, le=1024)] | None = None
    """The slices that a 3-D network takes. None for a 2-D one."""
    resize: Literal["stretch", "center_crop", "pad"] = "stretch"
    channels: Literal[1, 3] = 3
    intensity: Intensity = "display"
    window: tuple[tuple[Number, Annotated[Number, Field(gt=0)]], ...] = ()
    """For "hu": a level and a width, or one such pair for each of three channels."""
    range: tuple[Number, Number] = (0.0, 1.0)
    mean: tuple[Number, ...] = (0.0,)
    std: tuple[Annotated[Number, Field(gt=0)], ...] = (1.0,)
    transform_input: bool | None = None
    """torchvision's switch of that name, which its checkpoints do not record."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one channel of one input."""
        return (self.depth, *self.size) if self.depth else self.size

    @model_validator(mode="before")
    @classmethod
    def _three_sides_start_with_the_depth(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        if not isinstance(size := fields.get("size"), list | tuple) or len(size) != 3:
            return fields
        if size[0] in (1, 3) or size[2] in (1, 3):
            raise ValueError(
                "size is [rows, columns] or [depth, rows, columns], and leaves the channels out"
            )
        if fields.get("depth") not in (None, size[0]):
            raise ValueError(f"size starts with a depth of {size[0]}, and depth differs; keep one")
        return fields | {"depth": size[0], "size": size[1:]}

    @field_validator("size", mode="before")
    @classmethod
    def _one_side_means_square(cls, value: object) -> object:
        return (value, value) if isinstance(value, int) else value

    @field_validator("mean", "std", mode="before")
    @classmethod
    def _one_number_serves_all_channels(cls, value: object) -> object:
        return (value,) if isinstance(value, int | float) else value

    @field_validator("window", mode="before")
    @classmethod
    def _one_window_needs_no_list(cls, value: object) -> object:
        flat = isinstance(value, list | tuple) and value and isinstance(value[0], int | float)
        return (value,) if flat else value

    @field_validator("intensity", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().casefold() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.intensity == "hu") != bool(self.window):
            raise ValueError('intensity = "hu" and window = [level, width] go together')
        if len(self.window) not in (0, 1, self.channels):
            raise ValueError(f"there are {len(self.window)} windows for {self.channels} channel(s)")
        for name, values in (("mean", self.mean), ("std", self.std)):
            if len(values) not in (1, self.channels):
                raise ValueError(f"{name} has {len(values)} values for {self.channels} channel(s)")
        if self.range[0] >= self.range[1]:
            raise ValueError("range must run from low to high")
        return self


class Pooling(BaseModel):
    """How the scores of single images become one score for a volume, and one for a study."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    slices: Literal["all", "middle"] | Annotated[int, Field(ge=1, strict=True)] = "all"
    """A number means that many, evenly spaced through the volume."""
    volume: Literal["max", "mean"] = "max"
    study: Literal["max", "mean"] = "max"


class Loading(BaseModel):
    """What a model file may leave open about its network."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    weights: str | None = None
    """Which set of tensors, in a checkpoint that holds several."""
    ignore: tuple[str, ...] = ()
    """Tensors outside the network that play no part in its scores."""
    head: tuple[HeadLayer, ...] = ()
    """The layers of a replaced head, in order."""
    output: str | Position | None = None
    """Which output holds the scores, by name or position, where there are several."""
    columns: tuple[Position, ...] = ()
    """Where each label is in that output, if some of its values are not used."""
    transposed: bool = False
    """The network takes images with rows and columns exchanged."""

    @field_validator("head", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        if isinstance(value, list | tuple):
            return [name_key(str(name)) for name in value]
        return value


class Calibration(BaseModel):
    """A straight line on the logit of a label's score. In a multi-class model it acts on the
    logarithm, and the scores are then scaled to add up to one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    slope: Annotated[Number, Field(gt=0)] = 1.0
    intercept: Number = 0.0


class ModelCard(BaseModel):
    # Extra keys (author, version, notes) are kept; the reader refuses near-misses of real ones.
    model_config = ConfigDict(frozen=True, extra="allow")

    architecture: str = ""
    """If empty, it is recognised from the file when the model is added."""
    modality: Modality = "other"
    intended_use: str = ""
    task: TaskKind
    labels: tuple[str, ...] = Field(min_length=1)
    output: Literal["logits", "probabilities"] = "logits"
    input: InputSpec
    loading: Loading = Loading()
    pooling: Pooling = Pooling()
    thresholds: dict[str, Annotated[float, Field(gt=0, lt=1)]] = {}
    calibration: dict[str, Calibration] = {}
    """By finding. Thresholds apply to the scores that come out of it."""

    @field_validator("modality", "task", "output", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return name_key(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        keys = [name_key(label) for label in self.labels]
        if "" in keys or len(set(keys)) < len(keys):
            raise ValueError("labels must be distinct and not empty")
        if self.task == "binary" and len(self.labels) > 2:
            raise ValueError(
                f"a binary model has one or two labels, not {len(self.labels)}; "
                'set task to "multiclass" or "multilabel"'
            )
        if self.task == "multiclass" and len(self.labels) < 2:
            raise ValueError("a multiclass model needs at least two labels")
        if strangers := [name for name in self.thresholds if name not in self.labels]:
            raise ValueError(f"the threshold for '{strangers[0]}' names none of the labels")
        if self.task == "multiclass" and self.thresholds:
            raise ValueError("a multiclass model picks its highest score; remove [thresholds]")
        if self.task == "binary" and len(self.thresholds) > 1:
            raise ValueError("a binary model has one threshold, on the label that it flags")
        if strangers := [name for name in self.calibration if name not in self.findings]:
            raise ValueError(f"the calibration for '{strangers[0]}' names no label that is flagged")
        if columns := self.loading.columns:
            if not len(columns) == len(set(columns)) == len(self.labels):
                raise ValueError("columns must give one position for each label")
            if self.task != "multilabel" and len(columns) > 1:
                raise ValueError('columns goes with task = "multilabel", or with a single label')
        return self

    @property
    def findings(self) -> tuple[str, ...]:
        """The labels that are judged: for a binary model, only the one that it flags."""
        if self.task != "binary":
            return self.labels
        if self.thresholds:
            return tuple(self.thresholds)
        denials = {word + name_key(label) for label in self.labels for word in ("no", "non", "not")}
        abnormal = [
            label
            for label in self.labels
            if not means_no_finding(label) and name_key(label) not in denials
        ]
        grave = [label for label in abnormal if name_key(label) != "benign"]
        return ((grave or abnormal or list(self.labels))[-1],)

    def threshold(self, label: str) -> float:
        return self.thresholds.get(label, DEFAULT_THRESHOLD)
