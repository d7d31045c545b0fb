"""The parts of a card that follow from a MONAI bundle's metadata and transforms."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from overread_models.monai_config import Bundle, has_expression
from overread_models.network import Network

_MODALITIES = {
    **dict.fromkeys(("xray", "x-ray", "cxr", "cr", "dx", "radiograph", "mammogram"), "radiograph"),
    **dict.fromkeys(("histology", "pathology", "histopathology"), "histology"),
    **{"ct": "ct", "mr": "mr", "mri": "mr", "us": "ultrasound", "ultrasound": "ultrasound"},
}
_LEAVE_VALUES_ALONE = frozenset(
    {"EnsureChannelFirst", "AsChannelFirst", "AddChannel", "RepeatChannel", "EnsureType"}
    | {"ToTensor", "ToNumpy", "CastToType", "ToDevice", "SqueezeDim", "Identity"}
)


def describe_bundle(network: Network, bundle: Bundle) -> None:
    formats = _mapping(bundle.metadata.get("network_data_format"))
    image, result = (_first(formats.get(side)) for side in ("inputs", "outputs"))
    shape = image.get("spatial_shape")
    stated = network.stated
    if modality := _MODALITIES.get(str(image.get("modality")).lower()):
        stated["modality"] = modality
    if isinstance(use := bundle.metadata.get("intended_use"), str):
        stated["intended_use"] = use
    names = _mapping(result.get("channel_def"))
    if names and names.keys() == {str(at) for at in range(len(names))}:
        stated["labels"] = tuple(str(names[str(at)]) for at in range(len(names)))
    if task := _task(_steps(bundle.get("postprocessing")), len(names), stated):
        stated["task"] = task
    if network.is_3d:
        network.notes.append(
            "The bundle's preparation of volumes is not read, and MONAI's readers may order the "
            "axes otherwise than slices, rows and columns. Check the scores against its author's."
        )
    else:
        _describe_preparation(network, _steps(bundle.get("preprocessing")), shape)


@dataclass
class _Pipeline:
    """The transforms so far, as a card's [input] would give them."""

    stated: dict[str, Any] = field(default_factory=dict)
    size: list[int] | None = None
    transposed: bool = False
    scaled: bool = False

    def follow(self, name: str, step: dict[str, Any]) -> bool:
        """False if no card can say the same."""
        if name in _LEAVE_VALUES_ALONE:
            return True
        if name == "LoadImage":
            self.transposed = _loads_transposed(step)
            return not has_expression([step.get("reverse_indexing"), step.get("converter")])
        if has_expression([value for key, value in step.items() if key not in _NOT_VALUES]):
            return False
        if name == "Transpose" and step.get("indices") == [0, 2, 1]:
            self.transposed = not self.transposed
            self.size = self.size and self.size[::-1]
            return True
        if name == "Resize" and step.get("size_mode", "all") == "all":
            size = step.get("spatial_size")
            self.size = [size, size] if isinstance(size, int) else size
            return _is_size(self.size) and "nearest" not in str(step.get("mode"))
        if name in ("ScaleIntensity", "ScaleIntensityRange") and not self.scaled:
            self.scaled = True
            return self._scale(name, step)
        if name == "NormalizeIntensity" and "input.mean" not in self.stated:
            return self._normalise(step)
        return False

    def _scale(self, name: str, step: dict[str, Any]) -> bool:
        if name == "ScaleIntensity":
            ends, intensity = (step.get("minv", 0.0), step.get("maxv", 1.0)), "min_max"
            if step.get("channel_wise"):
                return False
        else:
            low, high = step["a_min"], step["a_max"]
            ends, intensity = (step.get("b_min", 0.0), step.get("b_max", 1.0)), "display"
            if (low, high) != (0, 255):
                if not (step.get("clip") and self.stated.get("modality") == "ct"):
                    return False
                self.stated["input.window"] = (((low + high) / 2, float(high - low)),)
                intensity = "hu"
        self.stated |= {"input.intensity": intensity, "input.range": tuple(map(float, ends))}
        return "input.mean" not in self.stated

    def _normalise(self, step: dict[str, Any]) -> bool:
        """Without numbers, MONAI uses each image's own mean and deviation."""
        if step.get("nonzero") or None in (step.get("subtrahend"), step.get("divisor")):
            return False
        for key, given in (("input.mean", step["subtrahend"]), ("input.std", step["divisor"])):
            self.stated[key] = tuple(np.asarray(given, dtype=float).ravel().tolist())
        return True


_NOT_VALUES = ("_target_", "keys", "dtype")


def _describe_preparation(
    network: Network, steps: list[tuple[str, dict[str, Any]]], shape: Any
) -> None:
    pipeline = _Pipeline({"modality": network.stated.get("modality", "other")})
    unknown = []
    for name, step in steps:
        keys = step.get("keys")
        if keys in ("label", ["label"]):
            continue
        try:
            followed = pipeline.follow(name, step)
        except (KeyError, TypeError, ValueError):
            followed = False
        if not followed:
            unknown.append(name)
    size: Any = pipeline.size if _is_size(pipeline.size) else shape
    if _is_size(size):
        network.stated["input.size"] = tuple(size[::-1] if pipeline.transposed else size)
    if pipeline.transposed:
        network.stated["loading.transposed"] = True
        network.notes.append(
            "The bundle's reader, MONAI's LoadImage, exchanges rows and columns. Overread does the "
            "same for its network, unless the card has transposed = false under [loading]."
        )
    if unknown:
        network.notes.append(
            f"The bundle prepares images with {', '.join(unknown)}, which a card cannot express. "
            "Check the scores against its author's."
        )
    elif pipeline.scaled:
        network.stated |= {"input.mean": (0.0,), "input.std": (1.0,)} | pipeline.stated


def _loads_transposed(step: dict[str, Any]) -> bool:
    reader = step.get("reader")
    options = reader if isinstance(reader, dict) else step
    name = str(reader.get("_target_") if isinstance(reader, dict) else reader).lower()
    if "numpy" in name:
        return False
    # The same option has opposite senses in these two readers.
    if "itk" in name:
        return not options.get("reverse_indexing", False)
    return bool(options.get("reverse_indexing", options.get("swap_ij", True)))


def _task(
    steps: list[tuple[str, dict[str, Any]]], outputs: int, stated: dict[str, Any]
) -> str | None:
    def says(transform: str, option: str) -> Any:
        return next(
            (at[option] for name, at in steps if name == transform and at.get(option)), None
        )

    if says("Activations", "sigmoid") is True:
        threshold = says("AsDiscrete", "threshold")
        if isinstance(threshold, float) and 0 < threshold < 1 and "labels" in stated:
            stated["thresholds"] = dict.fromkeys(stated["labels"], threshold)
        return "binary" if outputs == 1 else "multilabel"
    if True in (says("Activations", "softmax"), says("AsDiscrete", "argmax")):
        return "binary" if outputs == 2 else "multiclass"
    return None


def _steps(transform: Any) -> list[tuple[str, dict[str, Any]]]:
    """Each enabled transform, named without its package and the "d" of a dictionary transform."""
    if transform is None:
        return []
    if isinstance(transform, list):
        return [step for each in transform for step in _steps(each)]
    if not isinstance(transform, dict):
        return [("an expression", {})]
    if transform.get("_disabled_") in (True, "true", "True"):
        return []
    home, _, name = str(transform.get("_target_")).rpartition(".")
    if home and not home.startswith("monai."):
        return [(f"{home}.{name}", transform)]
    if name == "Compose":
        return _steps(transform.get("transforms"))
    return [(name.removesuffix("Dict").removesuffix("D").removesuffix("d"), transform)]


def _is_size(size: Any) -> bool:
    return isinstance(size, list) and [type(at) is int and at > 0 for at in size] == [True, True]


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _first(value: Any) -> dict[str, Any]:
    return _mapping(next(iter(_mapping(value).values()), None))
