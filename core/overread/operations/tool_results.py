"""A tool's results as every job counts them."""

from dataclasses import dataclass

from overread.domain.errors import InputError
from overread.domain.inventory import Tool
from overread.domain.results import Results
from overread.domain.wording import join
from overread.monitor.denominator import with_exams
from overread.store.workspace import Workspace
from overread_models.card import name_key


@dataclass(frozen=True, eq=False)
class ToolResults:
    tool: Tool
    results: Results
    """Those that stand, for every version, with thresholds applied and the exam list joined."""
    has_exam_list: bool

    def findings(self, wanted: str | None = None) -> list[str]:
        known = self.results.finding.used()
        if wanted is None:
            return known
        if chosen := [name for name in known if name_key(name) == name_key(wanted)]:
            return chosen
        raise InputError(
            f"'{self.tool.name}' has no results for the finding '{wanted}'. It has {join(known)}."
        )


def tool_results(workspace: Workspace, name: str) -> ToolResults:
    with workspace.tool_files.reading(name) as file:
        tool, stored, exams = file.tool(), file.results().standing(), file.exams().standing()
    if not len(stored):
        raise InputError(f"'{name}' has no results yet. Add some with `overread results import`.")
    if tool.profile.positives_only and not len(exams):
        raise InputError(
            f"'{name}' sends only positive results, so its rates need a list of all eligible "
            "exams. Add one with `overread results exams`."
        )
    flagged = stored.with_thresholds(tool.profile.thresholds)
    results = with_exams(flagged, exams, positives_only=tool.profile.positives_only)
    return ToolResults(tool, results, bool(len(exams)))
