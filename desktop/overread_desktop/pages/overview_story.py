"""The order in which a tool is usually looked into, and how far this workspace has come."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from overread.operations.listing import Contents

Action = Callable[[], object]


@dataclass(frozen=True)
class Stage:
    title: str
    is_done: bool
    advice: str
    """What to do, while it is not done."""
    open: Action
    is_possible: bool = True


@dataclass(frozen=True)
class Ways:
    add_tool: Action
    import_results: Callable[[str], object]
    monitor: Callable[[str], object]
    audit: Callable[[str], object]
    explanation: Callable[[str], object]
    repair: Callable[[str], object]
    page: Callable[[str], object]


def stages(contents: Contents, alerted: Sequence[str], counting: bool, ways: Ways) -> list[Stage]:
    """`alerted` names the tools with an alert that nobody has answered."""

    def first_of(runs: Sequence[str], opener: Callable[[str], object], page: str) -> Action:
        return partial(opener, runs[0]) if runs else partial(ways.page, page)

    watched = [tool.name for tool in contents.deployed_first if tool.holdings.results]
    unfed = [tool.name for tool in contents.deployed_first if not tool.holdings.results]
    waiting_first = sorted(contents.repairs, key=lambda at: at.standing != "waiting")
    has_model = bool(contents.models)
    first = "" if contents.datasets else "Add some labelled studies. "
    needs_weights = "This needs a tool's checkpoint, which most vendors do not give."
    return [
        Stage("Add a tool", bool(contents.tools), "Add a tool that you answer for.", ways.add_tool),
        Stage(
            "Import results",
            bool(watched),
            "Import what the tool has reported, to chart its flag rate against last year.",
            partial(ways.import_results, unfed[0] if unfed and not watched else ""),
        ),
        Stage(
            "Answer alerts",
            bool(watched) and not (alerted or counting),
            f"{alerted[0]} has an open alert. See what changed, and acknowledge it."
            if alerted
            else "Monitor raises an alert when a tool's flag rate changes.",
            first_of([*alerted, *watched], ways.monitor, "Monitor"),
        ),
        Stage(
            "Audit",
            bool(contents.audits),
            f"{first}Audit the model, to find where it breaks." if has_model else needs_weights,
            first_of([at.run for at in contents.audits], ways.audit, "Audit"),
            has_model,
        ),
        Stage(
            "Explain",
            bool(contents.explanations),
            "See what would change the model's call on an image." if has_model else needs_weights,
            first_of([at.run for at in contents.explanations], ways.explanation, "Explain"),
            has_model,
        ),
        Stage(
            "Repair",
            bool(contents.repairs),
            "If a tool has got worse, try a repair. Nothing is put to use without your approval.",
            first_of([at.run for at in waiting_first], ways.repair, "Repair"),
        ),
        Stage(
            "Sign a report",
            bool(contents.reports),
            "Gather the evidence on a tool in a signed report for the governance committee.",
            partial(ways.page, "Reports"),
        ),
    ]
