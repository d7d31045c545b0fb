"""Every planned metric under every condition, with its change from the baseline."""

from collections.abc import Iterator
from functools import cache

from overread.audit.evidence import Evidence
from overread.domain import catalogue
from overread.domain.audit import Result
from overread.domain.plan import CLEAN, AuditPlan, Condition, MetricChoice
from overread.metrics.draws import Draws, Measurer, share_draws
from overread.metrics.estimates import estimate, paired_change

_REPORTED, _SUBTRACTED = 0, 1


def measure(evidence: Evidence, plan: AuditPlan) -> Iterator[list[Result]]:
    """One list for each of the plan's conditions."""
    resampling = evidence.resampling
    figures = _figures(evidence, plan)
    baseline = _draws(evidence, CLEAN, figures, _SUBTRACTED)
    for condition in plan.conditions:
        shifted = _draws(evidence, condition, figures, _REPORTED)
        rows = []
        for (label, metric), before, after in zip(figures, baseline, shifted, strict=True):
            is_flip_rate = metric.name == "flip_rate"
            if is_flip_rate and condition == CLEAN:
                continue
            is_paired = condition != CLEAN and not is_flip_rate
            rows.append(
                Result(
                    shift=condition.shift,
                    level=condition.level,
                    label=label,
                    metric=metric.name,
                    change=paired_change(before, after, resampling) if is_paired else None,
                    **dict(estimate(after, resampling)),
                )
            )
        yield rows


def _figures(evidence: Evidence, plan: AuditPlan) -> list[tuple[str | None, MetricChoice]]:
    figures: list[tuple[str | None, MetricChoice]] = []
    for metric in plan.metrics:
        info = catalogue.metric(metric.name)
        if info.needs_labels and evidence.truth is None:
            continue
        if evidence.card.task == "multiclass" and info.family not in ("counting", "ranking"):
            figures.append((None, metric))
        else:
            figures += [(label, metric) for label in evidence.card.findings]
    return figures


def _draws(
    evidence: Evidence,
    condition: Condition,
    figures: list[tuple[str | None, MetricChoice]],
    stream: int,
) -> list[Draws]:
    @cache
    def measurer(label: str | None) -> Measurer:
        return Measurer(evidence.sample(condition, label), evidence.resampling, stream)

    def draws(label: str | None, metric: MetricChoice) -> Draws:
        if metric.name == "flip_rate":
            return share_draws(evidence.flipped(condition, label), evidence.resampling, stream)
        if metric.name == "flag_rate" and label is not None:
            return share_draws(evidence.flags(condition, label), evidence.resampling, stream)
        return measurer(label).draws(metric.name, metric.parameters)

    return [draws(*figure) for figure in figures]
