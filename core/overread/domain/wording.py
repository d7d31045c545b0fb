"""How figures and verdicts are written, the same on every screen and page."""

from overread.domain import catalogue
from overread.domain.audit import Estimate, Verdict
from overread.domain.plan import BASELINE, Chooser, Condition, MetricChoice, ShiftChoice

DISCLAIMER = "Overread is a quality-assurance tool, not a medical device."

VERDICT_WORDS: dict[Verdict, str] = {
    "breaks": "Breaks",
    "worse": "Worse",
    "inconclusive": "Too few cases to tell",
    "holds": "Holds",
}
CHOOSER_WORDS: dict[Chooser, str] = {"llm": "Language model", "rules": "Rules", "user": "User"}
MEASURE_WORDS = {
    "sensitivity": "missed cases",
    "specificity": "false flags",
    "flags_kept": "flags lost",
    "clears_kept": "new flags",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def join(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def label_text(label: str) -> str:
    return label.replace("_", " ")


def condition_text(condition: Condition) -> str:
    if condition.shift == BASELINE:
        return "Unchanged images"
    return catalogue.shift(condition.shift).condition_text(condition.level)


def metric_title(choice: MetricChoice) -> str:
    settings = ", ".join(f"{label_text(key)} {at:g}" for key, at in choice.parameters.items())
    return catalogue.metric(choice.name).title + (f" ({settings})" if settings else "")


def chooser_text(choice: MetricChoice | ShiftChoice) -> str:
    chooser = CHOOSER_WORDS[choice.chosen_by]
    if choice.reason_by == choice.chosen_by:
        return chooser
    return f"{chooser}; reason by {CHOOSER_WORDS[choice.reason_by].lower()}"


def number(value: float, *, percent: bool, signed: bool = False) -> str:
    scaled, digits = (value * 100, 1) if percent else (value, 3)
    rounded = round(scaled, digits) + 0.0
    # Rounding must not turn "nearly all" into "all".
    if value < 1 and rounded == (100 if percent else 1):
        rounded -= 10**-digits
    sign = "+" if signed and rounded else ""
    return f"{rounded:{sign}.{digits}f}".replace("-", "−")


def figure(estimate: Estimate, metric: str) -> str:
    """For example "98.2% (96.3 to 99.2)"."""
    percent = catalogue.metric(metric).percent
    return _with_interval(estimate, percent, "%" if percent else "", signed=False)


def change(estimate: Estimate, metric: str) -> str:
    percent = catalogue.metric(metric).percent
    return _with_interval(estimate, percent, " points" if percent else "", signed=True)


def _with_interval(estimate: Estimate, percent: bool, unit: str, *, signed: bool) -> str:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return f"not estimable: {estimate.not_estimable}"
    value, low, high = (
        number(at, percent=percent, signed=signed)
        for at in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value}{unit} ({low} to {high})"
