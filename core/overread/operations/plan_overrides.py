"""The parts of a plan that a user gives as text: --shift, --metric, --require and --plan."""

from pathlib import Path

from pydantic import ValidationError

from overread.audit.plan_checks import ALWAYS, ALWAYS_WITH_LABELS
from overread.audit.reading import read_brief
from overread.domain import catalogue
from overread.domain.criteria import read_criteria
from overread.domain.errors import InputError
from overread.domain.plan import BASELINE, AuditPlan, Brief, Floor, MetricChoice, ShiftChoice
from overread_models.card_file import describe_faults

ALWAYS_MEASURED = frozenset(ALWAYS_WITH_LABELS | ALWAYS)
ALL_SHIFTS = "all"
_REASON = "Asked for by name."
_REASON_FOR_ALL = "Every shift that suits the modality was asked for."


def shift_choices(texts: tuple[str, ...], brief: Brief | None = None) -> tuple[ShiftChoice, ...]:
    choices = []
    for text in texts:
        name, levels = _name_and_numbers(text)
        if text == ALL_SHIFTS and brief:
            suited = (at for at in read_brief(brief).possible_shifts if at in catalogue.shifts())
            choices += [ShiftChoice(name=at, reason=_REASON_FOR_ALL) for at in suited]
        elif name != BASELINE:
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


def floors(texts: tuple[str, ...], brief: Brief) -> tuple[Floor, ...]:
    if not brief.labelled:
        raise InputError("--require needs labels, and these studies have none that fit the model.")
    found = []
    for each in read_criteria(texts, brief.findings):
        if each.metric not in ("sensitivity", "specificity") or not each.is_floor or not each.bar:
            raise InputError(
                f"An audit cannot require '{each}'. Require a least sensitivity or specificity, "
                "as in 'sensitivity>=0.9'."
            )
        found.append(Floor(measure=each.metric, label=each.finding, bar=each.bar))
    return tuple(found)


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
