"""The demo's conversation, which the window's assistant opens on."""

from overread.demo.tools import DRIFTING_TOOL
from overread.operations.assisting.history import ShowHistory, show_history
from overread.operations.assisting.loop import ask
from overread.operations.assisting.requests import WINDOW, Ask
from overread.operations.operation import Context

_REQUEST = f"Investigate {DRIFTING_TOOL}, scanner by scanner"


def ensure_conversation(context: Context) -> str:
    """After `ensure_tools`. The commands that the assistant chose."""
    known = context.run(show_history, ShowHistory(conversation=WINDOW, limit=1000)).turns
    turn = next((at for at in known if at.text == _REQUEST), None)
    if turn is None:
        request = Ask(text=_REQUEST, conversation=WINDOW, new=True)
        turn = context.engine.execute(ask, request, context.job, approved=False)
    return f"“{_REQUEST}” ran {', '.join(step.operation for step in turn.steps) or 'nothing'}"
