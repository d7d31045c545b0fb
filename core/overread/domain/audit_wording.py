"""The captions and caveats of an audit, the same in the window, the terminal and the report."""

from overread.domain.audit_run import Audit, AuditedData
from overread.domain.plan import (
    CLEAN,
    AuditPlan,
)
from overread.domain.wording import (
    count,
    finding_name,
    join,
    label_text,
)
from overread_models.card import means_no_finding

UNTESTED = "Not tested: this level changes no image"
SAMPLE_CAVEAT = (
    "A test that was stopped early rests on a random sample of each class. Its figures are "
    "weighted to the whole set, and its intervals are widened to allow for the stopping."
)
SAMPLE_SIGN = "†"


def audit_subject(model: str, version: int, data: str, *, has_versions: bool) -> str:
    named = f", version {version}," if has_versions or version > 1 else ""
    return f"{model}{named} on {data}"


def audited_part_text(data: AuditedData) -> str:
    if data.repair_part:
        return f"{data.name}, from a repair's {data.repair_part} cases"
    return f"{data.name}, split {data.split}" if data.split else data.name


def audited_data_text(data: AuditedData) -> str:
    return (
        f"{audited_part_text(data)}: {count(data.cases, 'study')} of "
        f"{count(data.patients, 'patient')}, {data.labelled:,} labelled"
    )


def heat_map_caption(audit: Audit, label: str) -> str:
    figures = "Flags lost per 1,000 studies flagged, and new flags per 1,000 not flagged."
    sampled = any(cell.stopped_early for cell in audit.cells if cell.label == label)
    ill, well = (audit.result(CLEAN, label, each) for each in audit.main_metrics)
    if means_no_finding(label):
        ill, well = well, ill
    if audit.labelled and ill and well:
        with_it, without = ("" if sampled else f" (n = {at.n:,})" for at in (ill, well))
        figures = (
            f"Extra missed cases per 1,000 studies with {finding_name(label)}{with_it}, "
            f"and extra false flags per 1,000 without{without}."
        )
    sample = f" {SAMPLE_SIGN}\xa0On a random sample, with its own n." if sampled else ""
    return f"{figures} *\xa0Beyond everyday variation.{sample}"


def scoring_text(audit: Audit) -> str:
    origin = audit.provenance
    needed = origin.scores_computed + origin.scores_from_cache
    early = sum(cell.stopped_early for cell in audit.cells)
    if origin.exhaustive:
        return (
            f"Exhaustive: every study was scored at every level, {count(needed, 'score')} in all."
        )
    if not early:
        return f"Early stopping was on, but shortened no test: {count(needed, 'score')} in all."
    return (
        f"Early stopping shortened {early:,} of {count(len(audit.cells), 'test')}, so the audit "
        f"needed {needed:,} of {origin.scores_possible:,} possible scores."
    )


def scoring_notes(audit: Audit) -> list[str]:
    sampled = any(cell.stopped_early for cell in audit.cells)
    return [scoring_text(audit), *([SAMPLE_CAVEAT] if sampled else [])]


def verdict_rule(audit: Audit) -> str:
    limit = f"{audit.plan.tolerance * 100:g}"
    if not audit.labelled:
        return (
            f"✖ Breaks: more than {limit}% of its flags, or of its clear results, change. "
            "✔ Holds: fewer do. ? Too few cases to tell: the interval allows either."
        )
    return (
        f"✖ Breaks: sensitivity or specificity falls by more than {limit} points, beyond "
        f"chance. ▼ Worse: a smaller fall, beyond chance. ✔ Holds: a fall of {limit} points is "
        "ruled out. ? Too few cases to tell: none of these is shown."
    ) + _floors_text(audit.plan)


def _floors_text(plan: AuditPlan) -> str:
    required = [
        f"{at.measure} of {at.bar * 100:g}%" + (f" for {label_text(at.label)}" if at.label else "")
        for at in plan.floors
    ]
    if not required:
        return ""
    return (
        f" The plan also requires a {join(required)}. Where the baseline meets that, a fall below "
        "it breaks, and to hold such a fall must be ruled out."
    )


def augmentation_caveat(audit: Audit) -> str:
    return (
        "These follow from the falls that were measured, proven or not, and have not been tried. "
        f"`overread policy {audit.run}` writes them as torchvision code. With the model's weights, "
        f"`overread repair --from-audit {audit.run}` trains with them and tests the gain."
    )


def no_findings_text(audit: Audit) -> str:
    if audit.verdict == "holds":
        return "No shift in the plan made the model measurably worse."
    return "No failure was shown. That is not a pass: the audit could not rule one out."


def curve_caption(audit: Audit) -> str:
    limit = f" Dashed: {audit.plan.tolerance * 100:g} points below baseline"
    limit += ", or the required figure." if audit.plan.floors else "."
    return "Bands are 95% intervals." + (limit if audit.labelled else "")
