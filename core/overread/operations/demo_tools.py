"""The demo's simulated tools, brought in through the same operations as a vendor's."""

from datetime import date, timedelta
from pathlib import Path

from overread.demo.deployment import THRESHOLD
from overread.demo.tools import DemoTool, demo_tools
from overread.operations.accepting.accepting import accept
from overread.operations.accepting.criteria import SetCriteria, set_criteria
from overread.operations.accepting.requests import Accept
from overread.operations.declining.checking import check_decline
from overread.operations.declining.labelling import AddLabels, add_labels
from overread.operations.declining.requests import CheckDecline
from overread.operations.demo_narration import narrate
from overread.operations.monitoring.charting import View, monitoring
from overread.operations.operation import Context
from overread.operations.results.importing import import_results
from overread.operations.results.requests import ImportResults
from overread.operations.tools.events import AddEvent, add_event
from overread.operations.tools.profiles import AddTool, add_tool
from overread.store.files import write_whole

_CRITERIA = ("sensitivity>=0.85", "specificity>=0.9")
_STOP_RULE = "Suspend it if labelled cases show a sensitivity below 80%, or specificity below 85%."


def ensure_tools(context: Context, folder: Path) -> dict[str, str]:
    """Each tool's name, and where its monitor stands."""
    standings = {}
    for tool in demo_tools(date.today()):
        narrate(context, f"Adding {tool.name}, with two years of simulated results.")
        context.job.report("Simulating results")
        known = context.workspace.tool_files.find(tool.name)
        if not known:
            _register(context, tool)
        if not (known and known.holdings.results):
            _bring_in(context, tool, folder / tool.deployment.finding.lower())
        status = monitoring(context.workspace, View(tool=tool.name)).status
        standings[tool.name] = f"{status.headline}. {status.detail}"
    return standings


def _register(context: Context, tool: DemoTool) -> None:
    entry = AddTool(
        name=tool.name,
        vendor="Simulated",
        intended_use=tool.intended_use,
        finding=(f"{tool.deployment.finding}={THRESHOLD}",),
        owner="Imaging lead",
        go_live=tool.deployment.first,
        review_date=date.today() + timedelta(weeks=10 * tool.seed),
        stop_rule=_STOP_RULE,
    )
    context.run(add_tool, entry)
    day, kind, text = tool.event
    context.run(add_event, AddEvent(tool=tool.name, date=day, kind=kind, text=text))
    context.run(set_criteria, SetCriteria(tool=tool.name, require=_CRITERIA))


def _bring_in(context: Context, tool: DemoTool, folder: Path) -> None:
    results, early, late = (folder / f"{at}.csv" for at in ("results", "go-live", "recent"))
    write_whole(results, tool.results_csv())
    write_whole(early, tool.labels_csv(recent=False))
    write_whole(late, tool.labels_csv(recent=True))
    context.run(import_results, ImportResults(file=results, tool=tool.name))
    context.run(accept, Accept(tool=tool.name, labels=early, tool_version="2.0"))
    context.run(add_labels, AddLabels(tool=tool.name, table=early))
    reference, current = (tool.labelled_period(recent=at) for at in (False, True))
    request = CheckDecline(tool=tool.name, labels=late, reference=reference, current=current)
    context.run(check_decline, request)
