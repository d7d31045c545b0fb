"""The demo tells its story as it goes. At each line, the window shows what is now stored."""

from collections.abc import Sequence

from overread.operations.operation import Context

_MARK = "Demo: "


def narrate(context: Context, line: str) -> None:
    context.job.announce(_MARK + line)


def latest_line(notices: Sequence[str]) -> str:
    """Its steps have notices of their own, such as an audit's length."""
    lines = [at for at in notices if at.startswith(_MARK)]
    return lines[-1] if lines else f"{_MARK}Starting. All its tools and patients are simulated."
