"""The demo's repair of a tool without weights."""

from overread.demo.tools import DRIFTING_SCANNER, DRIFTING_TOOL
from overread.operations.candidates.standing import repair_summaries
from overread.operations.operation import Context
from overread.operations.repairing.repairing import repair
from overread.operations.repairing.requests import RunRepair

_NAME = "Demo threshold for the mobile unit"


def ensure_proposal(context: Context) -> str:
    """After `ensure_tools`. The gate's headline on a setting for the scanner that drifted."""
    if known := [at for at in repair_summaries(context.workspace) if at.candidate == _NAME]:
        return known[0].headline
    request = RunRepair(
        tool=DRIFTING_TOOL, name=_NAME, scanner=DRIFTING_SCANNER, lasting_change=True
    )
    return context.run(repair, request).gate.headline
