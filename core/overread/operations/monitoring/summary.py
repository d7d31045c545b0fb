"""What a tool's card on the Overview shows."""

from overread.domain.monitoring import Monitoring
from overread.operations.fields import ToolName
from overread.operations.monitoring.charting import View, monitoring
from overread.operations.operation import Context, Request, operation


class Summarise(Request):
    tool: ToolName


@operation("monitor summary")
def summarise(context: Context, request: Summarise) -> Monitoring:
    """The weeks of the finding with the newest alert not closed, or else of the first.

    Its status and alerts are the whole tool's.
    """
    whole = monitoring(context.workspace, View(tool=request.tool))
    waiting = [at.finding for at in whole.alerts if at.status != "closed"]
    finding = next(
        (at for at in reversed(waiting) if at and at in whole.findings), whole.findings[0]
    )
    return whole.model_copy(
        update={
            "findings": (finding,),
            "periods": tuple(at for at in whole.periods if at.finding == finding),
            "baselines": tuple(at for at in whole.baselines if at.finding == finding),
        }
    )
