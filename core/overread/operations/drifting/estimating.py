"""`estimate`: how a tool is likely to be doing, before any labels arrive."""

from typing import Annotated

from pydantic import Field

from overread.domain.date_range import DateRange
from overread.domain.errors import InputError
from overread.domain.expectation import Estimates
from overread.domain.results import Labels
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

    period = DateRange.read(request.period) if request.period else None
    held = tool_results(context.workspace, request.tool)
    with context.workspace.tool_files.reading(request.tool) as file:
        labels, changes = file.table("labels", Labels), episodes(file)
    findings = []
    for done, finding in enumerate(names := held.findings(request.finding)):
        context.job.report("Estimating", done / len(names))
        own, vouched = held.results.of_finding(finding), held.tool.profile.calibrated
        found = estimate_finding(own, once_each(own), labels, period, vouched)
        for episode, alert in changes:
            why = f"{alert.title} (alert of {alert.date}), so the calibration may no longer hold."
            found = found.doubted(episode.first, alert.until, why)
        findings.append(found)
    if all(at.not_estimable for at in findings):
        raise InputError(
            f"No estimate can be made for '{request.tool}' ({findings[0].finding}). "
            f"{findings[0].not_estimable}"
        )
    return Estimates(tool=request.tool, findings=tuple(findings))
