"""What a tool must show to be accepted."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, cast

from overread.domain import catalogue
from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.results import ONLY_FINDING
from overread.domain.wording import join, label_text
from overread_models.card import name_key

Comparator = Literal[">=", ">", "<=", "<"]
Outcome = Literal["pass", "fail", "inconclusive"]

_FORM = re.compile(r"(?:(.+):)?([^:<>=]+)(>=|<=|>|<)([^<>=]+)")
_NUMBER = re.compile(r"(-?(?:\d{1,9}(?:[.,]\d{0,20})?|[.,]\d{1,20}))\s*(%?)", re.ASCII)
_OTHER_NAMES = {
    "auc": "auroc",
    "rocauc": "auroc",
    "sens": "sensitivity",
    "recall": "sensitivity",
    "spec": "specificity",
    "precision": "ppv",
}
_UNBOUNDED = ("positive_likelihood_ratio", "expected_cost", "nll")
_SIGNED = ("mcc", "weighted_kappa", "net_benefit")


class Criterion(Record):
    finding: str | None = None
    """None for every finding that has labels."""
    metric: str
    comparator: Comparator
    bar: float

    @property
    def is_floor(self) -> bool:
        return self.comparator.startswith(">")

    def is_met_by(self, value: float) -> bool:
        if value == self.bar:
            return self.comparator.endswith("=")
        return (value > self.bar) == self.is_floor

    def by_interval(self, low: float | None, high: float | None) -> Outcome:
        if low is None or high is None or self.is_met_by(low) != self.is_met_by(high):
            return "inconclusive"
        return "pass" if self.is_met_by(low) else "fail"

    @property
    def requirement(self) -> str:
        """For example "Sensitivity ≥ 85%"."""
        info = catalogue.metric(self.metric)
        sign = self.comparator.replace(">=", "≥").replace("<=", "≤")
        bar = f"{self.bar * 100:.10g}%" if info.percent else f"{self.bar:.10g}"
        return f"{info.title} {sign} {bar}"

    def __str__(self) -> str:
        named = self.finding not in (None, ONLY_FINDING)
        return f"{label_text(self.finding or '')}: " * named + self.requirement


class Criteria(Record):
    """One version of a tool's criteria. Versions are added and never changed."""

    version: int
    set_at: str
    require: tuple[Criterion, ...]
    note: str = ""


def read_criteria(texts: Sequence[str], findings: Sequence[str]) -> tuple[Criterion, ...]:
    """`findings` is empty where the tool's are not known yet."""
    return tuple(dict.fromkeys(_criterion(text, findings) for text in texts))


def read_amount(text: str) -> float | None:
    """0.85, 0,85 or 85%."""
    if not (match := _NUMBER.fullmatch(text.strip())):
        return None
    return float(Decimal(match[1].replace(",", ".")) / (100 if match[2] else 1))


def known_finding(wanted: str, findings: Sequence[str]) -> str:
    for name in sorted(findings, key=lambda name: name != wanted):
        if name_key(name) == name_key(wanted):
            return name
    if list(findings) == [ONLY_FINDING]:
        raise InputError(f"The tool's results name no finding. Leave '{wanted}' out.")
    raise InputError(f"The tool has no finding '{wanted}'. It has {join(list(findings))}.")


def _criterion(text: str, findings: Sequence[str]) -> Criterion:
    match = _FORM.fullmatch(text.replace("≥", ">=").replace("≤", "<="))
    if not match or (bar := read_amount(match[4])) is None:
        raise InputError(
            f"'{text}' is not a criterion. Write one as 'sensitivity>=0.85' or "
            "'pneumothorax:specificity>=90%', in quotes, or the shell takes > for a file."
        )
    metric = _metric(match[2].strip())
    least = -1 if metric in _SIGNED else 0
    if bar < least or (bar > 1 and metric not in _UNBOUNDED):
        raise InputError(
            f"In '{text}', {metric} cannot be {bar:g}. Write a share such as 0.85, or 85%."
        )
    finding = (match[1] or "").strip() or None
    if finding and findings:
        finding = known_finding(finding, findings)
    return Criterion(finding=finding, metric=metric, comparator=cast(Comparator, match[3]), bar=bar)


def _metric(name: str) -> str:
    by_key = {name_key(each): each for each in catalogue.metrics()} | _OTHER_NAMES
    info = catalogue.metric(by_key.get(name_key(name), name))
    if info.family in ("multi_label", "without_labels"):
        raise InputError(f"{info.name} belongs to audits. Choose another, such as sensitivity.")
    return info.name
