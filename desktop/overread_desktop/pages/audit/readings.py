"""The tabs of a result that are text or tables."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from overread.domain import audit_wording, catalogue, wording
from overread.domain.audit import Finding
from overread.domain.audit_run import Audit
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.sections import Section
from overread_desktop.widgets.basics import STRETCH, button, column, holder, label, mark, row
from overread_desktop.widgets.section_card import section_card
from overread_desktop.widgets.table import Column


def is_repairable(finding: Finding) -> bool:
    """Training on shifts mends no fault in the data, and no shortcut."""
    return finding.kind in ("shift", "baseline") and finding.verdict in ("breaks", "worse")


def findings_list(
    audit: Audit,
    findings: list[Finding],
    on_show: Callable[[Finding], None],
    on_repair: Callable[[], None],
) -> QWidget:
    entries = []
    for finding in findings:
        sign = label(VERDICT_SIGNS[finding.tone], "strong", wrap=False)
        mark(sign, finding.tone)
        heading = row(sign, (label(f"{finding.rank}. {finding.title}", "strong"), 1))
        if is_repairable(finding):
            tip = "One repair takes on all of this audit's shifts."
            heading.addWidget(button("Repair…", on_repair, "tool", tip))
        heading.addWidget(button("Show", partial(on_show, finding), "tool"))
        entries.append(
            column(heading, label(finding.message), label(finding.evidence, "small"), gap=2)
        )
    if not entries:
        return holder(column(label(audit_wording.no_findings_text(audit)), STRETCH))
    if rest := len(audit.findings) - len(findings):
        lesser = wording.count(rest, "lesser finding")
        entries.append(column(label(f"And {lesser} for other labels: choose one above.", "muted")))
    return holder(column(*entries, STRETCH, gap=14, margin=4))


def advice_list(audit: Audit) -> QWidget:
    if not audit.advice:
        return _sections({"": ["There is no finding that has a remedy."]})
    augmentations = [f"• {each.text}" for each in audit.augmentations]
    return _sections(
        {
            "For the department": [f"• {each.title}: {each.text}" for each in audit.advice],
            "For the model's author: augmentations to train with": augmentations
            and [*augmentations, audit_wording.augmentation_caveat(audit)],
        }
    )


def notes_list(audit: Audit) -> QWidget:
    plan, data = audit.plan, audit.data
    return _sections(
        {
            "Read with care": [f"• {note}" for note in audit.notes],
            "Left out": [f"• {each.file}: {each.reason}" for each in data.unreadable[:50]],
            "Studies": [f"{audit_wording.audited_data_text(data)}. Labels: {data.label_source}."],
            "Verdicts": [audit_wording.verdict_rule(audit)],
            "Scoring": audit_wording.scoring_notes(audit),
            "Plan": [
                f"Place of use: {plan.context or 'not described'}",
                wording.planner_text(plan),
                *(f"• {wording.shift_levels_text(at)}. {at.reason}" for at in plan.shifts),
                *(f"• {wording.metric_title(at)}. {at.reason}" for at in plan.metrics),
            ],
        }
    )


def tables(sections: list[Section], if_none: str) -> QWidget:
    cards = [section_card(section) for section in sections] or [label(if_none)]
    return holder(column(*cards, STRETCH, gap=10, margin=2))


FIGURE_COLUMNS: tuple[Column, ...] = (
    ("Images", lambda result: wording.condition_text(result.condition)),
    (
        "Metric",
        lambda result: (
            catalogue.metric(result.metric).title + ("" if result.label else ", all classes")
        ),
    ),
    ("Value (95% interval)", lambda result: wording.figure(result, result.metric)),
    ("n", lambda result: result.n),
    ("Change", lambda result: result.change and wording.change(result.change, result.metric, "")),
)


def _sections(sections: dict[str, list[str]]) -> QWidget:
    parts = (
        column(*([label(title, "strong")] if title else []), *map(label, lines), gap=4)
        for title, lines in sections.items()
        if lines
    )
    return holder(column(*parts, STRETCH, gap=14, margin=4))
