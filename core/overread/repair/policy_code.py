"""A policy as a torchvision pipeline, for a model's author who does not have Overread."""

from collections.abc import Iterator, Sequence

from overread.domain import catalogue
from overread.domain.policy import ANY_CROP, Policy, PolicyShift
from overread.repair.excerpt import completed
from overread.repair.policy_header import WIDTH, header, sealed
from overread_models.card import InputSpec, ModelCard

_ARGUMENTS = {
    "ColorJitter": "{shift}=({levels})",
    "RandomRotation": "({levels}), v2.InterpolationMode.BILINEAR, fill=None",
}


def policy_code(policy: Policy, card: ModelCard, subject: str = "") -> str:
    """A whole Python file. `subject` names the model and the data, for the header."""
    script = ["from torchvision.transforms import v2"]
    if policy.shifts:
        script.append(f"shifts = {_list([_shift(entry) for entry in policy.shifts], '')}")
    script.append(_pipeline("policy", list(_policy_steps(policy, card.input))))
    script.append(_pipeline("train_transform", ["policy", *_network_steps(card)]))
    return sealed(header(policy, card, subject) + "\n" + completed("\n".join(script)))


def _shift(entry: PolicyShift) -> str:
    info, chance = catalogue.shift(entry.shift), _number(entry.probability)
    if entry.low is None or entry.high is None:
        return f"v2.{info.transform}(p={chance})"
    levels = f"{_number(entry.low)}, {_number(entry.high)}"
    if entry.shift == ANY_CROP:
        transform = f"RandomLevel(any_crop, {_number(entry.low)}, {_number(entry.low)})"
    elif info.transform:
        arguments = _ARGUMENTS[info.transform].format(shift=entry.shift, levels=levels)
        transform = f"v2.{info.transform}({arguments})"
    elif info.whole_levels:
        transform = f"RandomWholeLevel({entry.shift}, {levels}, identity={info.identity:g})"
    else:
        transform = f"RandomLevel({entry.shift}, {levels})"
    line = f"v2.RandomApply([{transform}], p={chance})"
    if len(f"    {line},") <= WIDTH:
        return line
    return f"v2.RandomApply(\n        [{transform}],\n        p={chance},\n    )"


def _policy_steps(policy: Policy, spec: InputSpec) -> Iterator[str]:
    yield "ToUnitVolume()" if spec.depth else "ToUnitImage()"
    if spec.resize == "stretch":
        yield f"v2.Resize({spec.size}, antialias=True)"
    else:
        yield f"ResizeInProportion({spec.size}, crop={spec.resize == 'center_crop'})"
    if spec.depth:
        yield f"ResizeDepth({spec.depth})"
    if policy.shifts:
        yield from _by_slice([f"v2.RandomApply(shifts, p={_number(1 - policy.untouched)})"], spec)
    yield "Clamp()"


def _network_steps(card: ModelCard) -> Iterator[str]:
    spec = card.input
    low, high = spec.range
    # The card's range and its normalisation, in one step from 0-1.
    mean = ", ".join(_number((each - low) / (high - low)) for each in spec.mean)
    std = ", ".join(_number(each / (high - low)) for each in spec.std)
    normalise = f"v2.Normalize(mean=[{mean}], std=[{std}])"
    if len(f"        {normalise},") > WIDTH:
        inside = "\n" + " " * 12
        normalise = f"v2.Normalize({inside}mean=[{mean}],{inside}std=[{std}],\n        )"
    steps = ["v2.Grayscale()" if spec.channels == 1 else "v2.RGB()"]
    yield from _by_slice(steps if (mean, std) == ("0", "1") else [*steps, normalise], spec)
    if card.loading.transposed:
        yield "SwapAxes(-2, -1)"


def _by_slice(steps: list[str], spec: InputSpec) -> list[str]:
    """torchvision takes slices as it does a video's frames: before the channels."""
    return ["SwapAxes(0, 1)", *steps, "SwapAxes(0, 1)"] if spec.depth else steps


def _pipeline(name: str, steps: Sequence[str]) -> str:
    return f"{name} = v2.Compose(\n    {_list(steps, '    ')}\n)"


def _list(items: Sequence[str], indent: str) -> str:
    return "[\n" + "".join(f"{indent}    {item},\n" for item in items) + f"{indent}]"


def _number(value: float) -> str:
    return f"{value:.9g}"
