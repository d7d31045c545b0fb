"""Every planned metric under every condition, with its change from the baseline."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from overread.audit.evidence import Evidence
from overread.domain import catalogue
from overread.domain.audit import Result
from overread.domain.plan import CLEAN, AuditPlan, Condition, MetricChoice
from overread.domain.record import Booleans, Floats
from overread.metrics.draws import Measurer
from overread.metrics.estimates import estimate, paired_change
from overread.metrics.multilabel import multilabel_draws
from overread.metrics.sample import Draws, Sample

_REPORTED, _SUBTRACTED = 0, 1
_BASELINES_KEPT = 64


def measure(evidence: Evidence, plan: AuditPlan) -> Iterator[list[Result]]:
    """One list for each of the plan's conditions."""

    # A change is measured on the condition's own sample, and many conditions share one.
    @lru_cache(_BASELINES_KEPT)
    def baseline(label: str | None, sample: bytes) -> _Measuring:
        return _Measuring(evidence, CLEAN, label, np.frombuffer(sample), _SUBTRACTED)

    figures = _figures(evidence, plan)
    for condition in plan.conditions:
        shifted = {
            label: _Measuring(
                evidence, condition, label, evidence.stands_for(condition, label), _REPORTED
            )
            for label in {label for label, _ in figures}
        }
        rows = []
        for label, metric in figures:
            is_flip_rate = metric.name == "flip_rate"
            if is_flip_rate and condition == CLEAN:
                continue
            own, change = shifted[label], None
            after = own.draws(metric)
            if condition != CLEAN and not is_flip_rate:
                before = baseline(label, own.stands_for.tobytes()).draws(metric)
                change = paired_change(before, after, own.resampling)
            rows.append(
                Result(
                    shift=condition.shift,
                    level=condition.level,
                    label=label,
                    metric=metric.name,
                    change=change,
                    **dict(estimate(after, own.resampling)),
                )
            )
        yield rows


def _figures(evidence: Evidence, plan: AuditPlan) -> list[tuple[str | None, MetricChoice]]:
    figures: list[tuple[str | None, MetricChoice]] = []
    for metric in plan.metrics:
        info = catalogue.metric(metric.name)
        if info.needs_labels and evidence.truth is None:
            continue
        is_by_class = evidence.card.task != "multiclass" or info.family in ("counting", "ranking")
        if is_by_class and info.family != "multi_label":
            figures += [(label, metric) for label in evidence.card.findings]
        else:
            figures.append((None, metric))
    return figures


class _Measuring:
    """One label under one condition, on one sample."""

    def __init__(
        self,
        evidence: Evidence,
        condition: Condition,
        label: str | None,
        stands_for: Floats,
        stream: int,
    ) -> None:
        self._evidence, self._condition, self._label = evidence, condition, label
        self._stream = stream
        self._known: dict[str, Draws] = {}
        self.stands_for = stands_for
        self.resampling = evidence.resampling.sampled(stands_for)

    def draws(self, metric: MetricChoice) -> Draws:
        if metric.name not in self._known:
            self._known[metric.name] = self._draws(metric)
        return self._known[metric.name]

    def _draws(self, metric: MetricChoice) -> Draws:
        if metric.name == "flip_rate":
            return self._share(self._own_flags(self._condition) != self._own_flags(CLEAN))
        if metric.name == "flag_rate":
            return self._share(self._own_flags(self._condition))
        if catalogue.metric(metric.name).family != "multi_label":
            return self._measurer.draws(metric.name, metric.parameters)
        assert self._evidence.truth is not None
        cases = np.flatnonzero(self.stands_for)
        truth, flagged = self._evidence.truth[cases], self._own_flags(self._condition)[cases]
        return multilabel_draws(metric.name, cases, truth, flagged, self.resampling, self._stream)

    @cached_property
    def _measurer(self) -> Measurer:
        sample = self._evidence.sample(self._condition, self._label, self.stands_for > 0)
        return Measurer(sample, self.resampling, self._stream)

    def _own_flags(self, condition: Condition) -> Booleans:
        flags, findings = self._evidence.flags(condition), self._evidence.card.findings
        return flags if self._label is None else flags[:, [findings.index(self._label)]]

    def _share(self, events: Booleans) -> Draws:
        """Of all cases, labelled or not: those for which it happened with any finding."""
        cases = np.flatnonzero(self.stands_for)
        happened = np.asarray(events[cases].any(axis=1))
        sample = Sample.of_finding(cases, np.ones_like(cases), happened, happened.astype(float))
        return Measurer(sample, self.resampling, self._stream).draws("sensitivity")
