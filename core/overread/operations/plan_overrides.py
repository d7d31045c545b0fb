"""The parts of a plan that a user gives as text: --shift, --metric and --plan."""

from pathlib import Path

from pydantic import ValidationError

from overread.audit.plan_checks import ALWAYS, ALWAYS_WITH_LABELS
from overread.domain import catalogue
from overread.domain.errors import InputError
from overread.domain.plan import BASELINE, AuditPlan, MetricChoice, ShiftChoice
from overread_models.card_file import describe_faults

ALWAYS_MEASURED = frozenset(ALWAYS_WITH_LABELS | ALWAYS)
_REASON = "Asked for by name."


def shift_choices(texts: tuple[str, ...]) -> tuple[ShiftChoice, ...]:
    choices = []
    for text in texts:
        name, levels = _name_and_numbers(text)
        if name != BASELINE:
            info = catalogue.shift(name)
            for level in levels:
                info.check_level(level)
            choices.append(ShiftChoice(name=name, levels=levels, reason=_REASON))
    return tuple(choices)


def metric_choices(texts: tuple[str, ...]) -> tuple[MetricChoice, ...]:
    choices = []
    for text in dict.fromkeys(texts):
        name, values = _name_and_numbers(text)
        parameters = list(catalogue.metric(name).parameters)
        if len(values) > len(parameters):
            takes = f"only {parameters[0]}" if parameters else "no value"
            raise InputError(f"'{text}' cannot be read: the metric {name} takes {takes}.")
        given = dict(zip(parameters, values, strict=False))
        choices.append(MetricChoice(name=name, parameters=given, reason=_REASON))
    return tuple(choices)


def read_plan(path: Path) -> AuditPlan:
    try:
        return AuditPlan.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"The plan {path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        raise InputError(
            f"{path.name} is not a plan as `overread plan --json` writes it: "
            f"{describe_faults(error)}."
        ) from error


def parse_levels(text: str) -> tuple[float, ...]:
    try:
        levels = tuple(float(part.replace("−", "-")) for part in text.split(","))
    except ValueError:
        levels = ()
    if not levels or not all(abs(level) < 1e9 for level in levels):
        raise InputError(f"'{text}' is not a list of numbers. Write them like 0.5,1,2.")
    return levels


def _name_and_numbers(text: str) -> tuple[str, tuple[float, ...]]:
    name, equals, numbers = text.partition("=")
    return name.strip(), parse_levels(numbers) if equals else ()
