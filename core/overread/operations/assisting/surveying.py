"""What the workspace holds, as the assistant needs to know it."""

from functools import partial

from platformdirs import user_documents_path

from overread.assistant.world import PastRun, Thing, World
from overread.domain.conversation import Focus
from overread.domain.inventory import Tool
from overread.domain.tools import ModelVersion
from overread.operations.candidates.standing import repair_summaries
from overread.operations.explaining.subject import answers_to
from overread.store.workspace import Workspace

# Where each kind of run keeps its subject, its data and any candidate.
_RUNS = {
    "audit": ("model.name", "data.name"),
    "accept": ("tool", "none"),
    "decline": ("tool", "none"),
    "drift": ("tool", "none"),
    "repair": ("tool", "none", "candidate"),
    "shortcuts": ("model", "data"),
    "monitor": ("tool.name", "none"),
    "train": ("name", "none"),
    "explain": ("model", "data"),
    "compare-models": ("a.name", "data.name"),
    "compare-data": ("model", "data.name"),
}


def world_of(workspace: Workspace, focus: Focus) -> World:
    models = {model.name: model for model in workspace.tools.all()}
    candidates = [at.candidate for at in repair_summaries(workspace) if at.holds_name or at.is_open]
    things = [
        _thing(tool, models.get(tool.name), tool.name in candidates)
        for tool in workspace.tool_files.all()
    ]
    things += [Thing(at, "candidate") for at in candidates if at not in {it.name for it in things}]
    for data in sorted(workspace.datasets.all(), key=lambda at: at.added_at):
        things.append(Thing(data.name, "data", data.label_columns, splits=tuple(data.splits)))
    documents = user_documents_path()
    return World(
        things=tuple(things),
        runs=_runs(workspace),
        focus=focus,
        holders_of=partial(_holders, workspace),
        documents=documents if documents.is_dir() else workspace.folder / "exports",
    )


def _thing(tool: Tool, model: ModelVersion | None, is_candidate: bool) -> Thing:
    findings = (*tool.profile.findings, *tool.holdings.findings)
    return Thing(
        name=tool.name,
        kind="candidate" if is_candidate else "model" if model else "tool",
        findings=model.card.findings if model else tuple(dict.fromkeys(findings)),
        about=f"{tool.profile.intended_use} {tool.profile.vendor}",
        modality=model.card.modality if model else None,
        has_results=bool(tool.holdings.results),
        has_weights=model is not None,
    )


def _runs(workspace: Workspace) -> tuple[PastRun, ...]:
    found = {
        run: PastRun(run, operation, *named)
        for operation, paths in _RUNS.items()
        for run, *named in workspace.runs.fields(operation, "run", *paths)
    }
    return tuple(found[run.id] for run in workspace.runs.all() if run.id in found)


def _holders(workspace: Workspace, name: str) -> list[str]:
    return [
        data.name
        for data in workspace.datasets.all()
        if any(answers_to(case, data.folder, name) for case in workspace.datasets.cases(data.name))
    ]
