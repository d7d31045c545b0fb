"""The `monitor` command: the chart's figures, its alerts, and their exports."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.monitoring import Monitoring
from overread.domain.signature import Signer
from overread.domain.wording import signed_by
from overread.monitor.printing import monitoring_lines, periods_csv
from overread.operations.fields import Argument, UserPath
from overread.operations.monitoring.charting import View, monitoring
from overread.operations.operation import Context, operation
from overread.operations.reports import ReportOptions
from overread.store.files import check_destination, write_whole


class Monitor(ReportOptions, View):
    report: Annotated[UserPath | None, Argument("X.pdf")] = Field(
        None, description="write a signed report"
    )
    png: Annotated[UserPath | None, Argument("X.png")] = Field(
        None, description="write one finding's chart"
    )
    csv: Annotated[UserPath | None, Argument("X.csv")] = Field(
        None, description="write the periods"
    )
    no_images: Annotated[bool, Argument(hidden=True)] = False


class Monitored(Monitoring):
    run: str | None = None
    """Only a run that is signed is recorded."""
    report: Path | None = None
    signer: Signer | None = None

    def lines(self) -> Iterator[str]:
        yield from monitoring_lines(self)
        if self.signer:
            yield f"{signed_by(self.signer)}\nReport: {self.report}"


@operation("monitor", asking_approves=True)
def monitor(context: Context, request: Monitor) -> Monitored:
    """Chart a tool's flag rate against last year, and list its alerts."""
    for path, suffix in ((request.report, ".pdf"), (request.png, ".png"), (request.csv, ".csv")):
        if path:
            check_destination(path, suffix)
    result = monitoring(context.workspace, request)
    if request.png:
        write_whole(request.png, _png(result))
    if request.csv:
        write_whole(request.csv, periods_csv(result))
    if not request.report:
        return Monitored(**dict(result))
    from overread.operations.monitoring_report import sign_monitoring

    context.workspace.require_writable()
    context.record(result)
    signed = sign_monitoring(context, result, request, request.report)
    return Monitored(
        **dict(result), run=context.run_id, report=request.report, signer=signed.signer
    )


def _png(result: Monitoring) -> bytes:
    if len(result.findings) > 1:
        raise InputError(f"A picture shows one finding. Add --finding, as in {result.findings[0]}.")
    # Matplotlib is slow to load.
    from overread.charts.flag_rate_png import flag_rate_png

    return flag_rate_png(result, result.findings[0])
