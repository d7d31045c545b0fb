"""`estimate`: how a tool is likely to be doing, before any labels arrive."""

from datetime import date
from typing import Annotated

from pydantic import Field

from overread.domain.alerts import Alert
from overread.domain.date_range import DateRange
from overread.domain.errors import InputError
from overread.domain.expectation import Estimates
from overread.drift.episodes import episodes
from overread.monitor.denominator import once_each
from overread.operations.fields import Argument, ToolName
from overread.operations.operation import Context, Request, operation
from overread.operations.tool_results import tool_results


class EstimatePerformance(Request):
    tool: ToolName
    finding: str | None = Field(None, description="only this finding")
    period: Annotated[str | None, Argument("FROM..TO")] = Field(
        None, description="such as 2025-06..2025-08 (default: all its results)"
    )


@operation("estimate")
def estimate(context: Context, request: EstimatePerformance) -> Estimates:
    """Estimate sensitivity and missed cases without labels, where scores are calibrated."""
    from overread.drift.trust import estimate_finding
    from overread.metrics.weighted_sample import BY_TRUTH
    from overread.operations.declining.label_store import stored_labels

    period = DateRange.read(request.period) if request.period else None
    held = tool_results(context.workspace, request.tool)
    with context.workspace.tool_files.reading(request.tool) as file:
        stored, changes = stored_labels(file).spelt_as(held.results), episodes(file)
        declines = [at for at in file.records("alert", Alert) if at.kind == "performance"]
    # A case-control set says nothing of the chance that a study has the finding.
    labels = stored[(stored.chosen_by != BY_TRUTH) | stored.drawn].parts()[0]
    findings = []
    for done, finding in enumerate(names := held.findings(request.finding)):
        context.job.report("Estimating", done / len(names))
        own, vouched = held.results.of_finding(finding), held.tool.profile.calibrated
        found = estimate_finding(own, once_each(own), labels, period, vouched)
        doubts = [(at.since or date.min, at) for at in declines if at.finding in (None, finding)]
        for first, alert in (*doubts, *((episode.first, alert) for episode, alert in changes)):
            why = f"{alert.title} (alert of {alert.date}), so the calibration may no longer hold."
            found = found.doubted(first, alert.until, why)
        findings.append(found)
    if all(at.not_estimable for at in findings):
        raise InputError(
            f"No estimate can be made for '{request.tool}' ({findings[0].finding}). "
            f"{findings[0].not_estimable}"
        )
    return Estimates(tool=request.tool, findings=tuple(findings))
