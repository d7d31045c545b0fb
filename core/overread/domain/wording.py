"""How figures and verdicts are written, the same on every screen and page."""

import re
from datetime import datetime
from pathlib import Path

from overread.domain import catalogue
from overread.domain.audit import Error, Estimate, Verdict
from overread.domain.audit_run import AuditedModel
from overread.domain.cases import Dataset
from overread.domain.plan import (
    BASELINE,
    AuditPlan,
    Chooser,
    Condition,
    MetricChoice,
    ShiftChoice,
)
from overread.domain.signature import Signer
from overread.domain.tools import ModelVersion
from overread_models.card import InputSpec, ModelCard, means_no_finding

DISCLAIMER = "Overread is a quality-assurance tool, not a medical device."
WORKSTATION_KEY_CAVEAT = (
    "This generated key identifies a workspace, not a person, and is stored there without a "
    "password."
)

VERDICT_WORDS: dict[Verdict, str] = {
    "breaks": "Breaks",
    "worse": "Worse",
    "inconclusive": "Too few cases to tell",
    "holds": "Holds",
}
CHOOSER_WORDS: dict[Chooser, str] = {"llm": "Language model", "rules": "Rules", "user": "User"}
ERROR_WORDS: dict[Error, str] = {
    "missed": "missed cases",
    "false": "false flags",
    "lost": "lost flags",
    "new": "new flags",
}
WORSE_ERROR_WORDS = {
    "miss": "A missed case counts as the worse error.",
    "false_flag": "A false flag counts as the worse error.",
    "equal": "Missed cases and false flags count alike.",
}


def count(number: int, noun: str) -> str:
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def inert(text: str, guard: str = "'") -> str:
    """For a CSV's cell. A spreadsheet would run text that starts like a formula."""
    return guard + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def join(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def label_text(label: str) -> str:
    return label.replace("_", " ")


def finding_name(label: str) -> str:
    """What is flagged. A "normal" class stands for all the others together."""
    return "a finding" if means_no_finding(label) else label_text(label)


def model_title(model: AuditedModel | ModelVersion) -> str:
    return f"{model.name}, version {model.version}" if model.version > 1 else model.name


def decision_rule(card: ModelCard) -> str:
    if card.task == "multiclass":
        return "calls the class with the highest score"
    by_threshold: dict[float, list[str]] = {}
    for name in card.findings:
        by_threshold.setdefault(card.threshold(name), []).append(label_text(name))
    rules = (f"{join(names)} at a score of {at:g}" for at, names in by_threshold.items())
    return f"flags {'; '.join(rules)}"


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


def planner_text(plan: AuditPlan) -> str:
    if plan.planner == "llm":
        return plan.planner_note or "Planned with a language model."
    return f"Planned by the built-in rules. {plan.planner_note}".strip()


def assistant_text(path: Path | None, unavailable: str | None) -> str:
    if path and not unavailable:
        return f"Plans are proposed on this computer by the language model {path.stem}."
    return f"Plans are proposed by the built-in rules. {unavailable}"


def intensity_text(spec: InputSpec) -> str:
    windows = ", ".join(f"level {level:g} width {width:g}" for level, width in spec.window)
    return {
        "display": "As displayed",
        "stored": "Stored values, over the range of their bits",
        "min_max": "Darkest to brightest pixel",
        "hu": f"Hounsfield units, {windows}",
    }[spec.intensity]


def images_and_volumes(both: int, volumes: int) -> str:
    kinds = ((both - volumes, "image"), (volumes, "volume"))
    return " and ".join(count(*kind) for kind in kinds if kind[0])


def dataset_summary(dataset: Dataset) -> str:
    source = {"table": f" (joined by {dataset.joined_by})", "folders": " (by folder)"}
    return (
        f"{images_and_volumes(dataset.added, dataset.volumes)} in {count(dataset.studies, 'study')}"
        f", {dataset.labelled:,} labelled"
        f"{source.get(dataset.label_source, '')}; {count(len(dataset.skipped), 'file')} skipped, "
        f"{len(dataset.refused):,} refused."
    )


def reference_text(has_finding: bool | None, label: str) -> str:
    if has_finding is None:
        return "unlabelled"
    if means_no_finding(label):
        return label_text(label) if has_finding else "has a finding"
    return f"{'has' if has_finding else 'no'} {label_text(label)}"


def shift_levels_text(choice: ShiftChoice) -> str:
    shift = catalogue.shift(choice.name)
    levels = ", ".join(f"{level:g}" for level in choice.levels if level is not None)
    return f"{shift.title}: {levels} ({shift.unit})" if levels else shift.title


def outcome(label: str, score: float, flagged: bool) -> str:
    call = "Flagged" if flagged else "Not flagged"
    if means_no_finding(label):
        call = f"{'Called' if flagged else 'Not called'} {label_text(label)}"
    return f"{call}, score {number(score, percent=False)}"


def signed_by(signer: Signer) -> str:
    """Whoever signs with a key that has no password is told so, each time."""
    return f"Signed by {signer.name}." + f" {WORKSTATION_KEY_CAVEAT}" * signer.workstation_key


def local_time(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 55:
        return f"about {5 * int(seconds // 5 + 1)} s left"
    return f"about {round(seconds / 60)} min left"


def number(value: float, *, percent: bool, signed: bool = False) -> str:
    scaled, digits = (value * 100, 1) if percent else (value, 3)
    whole = 100 if percent else 1
    # Rounding must not turn "nearly all" into "all".
    if value < 1 - 1e-12 and round(scaled, digits) == whole:
        digits += 1
        scaled = min(scaled, whole - 10**-digits)
    rounded = round(scaled, digits) + 0.0
    sign = "+" if signed and rounded else ""
    return f"{rounded:{sign}.{digits}f}".replace("-", "−")


def per_thousand(share: float) -> str:
    rounded = round(share * 1000)
    if rounded == 0 and share > 1e-12:
        return "fewer than 1"
    return f"{min(rounded, 999) if share < 1 else rounded:,}"


def sample_size(estimate: Estimate, noun: str = "study") -> str:
    return f"{count(estimate.n, noun)} of {count(estimate.patients, 'patient')}"


def figure(estimate: Estimate, metric: str) -> str:
    """For example "98.2% (96.3 to 99.2)"."""
    percent = catalogue.metric(metric).percent
    return _with_interval(estimate, percent, "%" if percent else "", signed=False)


def change(estimate: Estimate, metric: str, points: str = " points") -> str:
    percent = catalogue.metric(metric).percent
    return _with_interval(estimate, percent, points if percent else "", signed=True)


def _with_interval(estimate: Estimate, percent: bool, unit: str, *, signed: bool) -> str:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return f"not estimable: {estimate.not_estimable}"
    value, low, high = (
        number(at, percent=percent, signed=signed)
        for at in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value}{unit} ({low} to {high})"
