"""The demo's repairs: of the classifier from an audit, and of a tool without weights."""

from overread.demo.tools import DRIFTING_SCANNER, DRIFTING_TOOL
from overread.operations.candidates.standing import repair_summaries
from overread.operations.operation import Context
from overread.operations.repairing.repairing import repair
from overread.operations.repairing.requests import RunRepair

_STEPS = 100
# The classifier is tiny, and was itself trained at a high rate.
_LEARNING_RATE = 2e-3


def ensure_proposal(context: Context) -> str:
    """After `ensure_tools`. The gate's headline on a setting for the scanner that drifted."""
    request = RunRepair(
        tool=DRIFTING_TOOL,
        name="Demo threshold for the mobile unit",
        scanner=DRIFTING_SCANNER,
        lasting_change=True,
    )
    return _headline(context, request)


def ensure_repair(context: Context, model: str, data: str, audit: str) -> str:
    request = RunRepair(
        model=model,
        data=data,
        from_audit=audit,
        name="Demo repaired model",
        steps=_STEPS,
        learning_rate=_LEARNING_RATE,
    )
    return _headline(context, request)


def _headline(context: Context, request: RunRepair) -> str:
    known = (at for at in repair_summaries(context.workspace) if at.candidate == request.name)
    return (next(known, None) or context.run(repair, request).gate).headline
