import shutil
from collections.abc import Iterator
from pathlib import Path

from overread.domain.record import Record
from overread.jobs.tasks import ListCapabilities
from overread.operations.assistant import AssistantStatus, assistant_status
from overread.operations.operation import Context, Request, operation
from overread.operations.score_gathering import scoring_versions
from overread.store.migrations import format_version
from overread.store.workspace import Workspace


class WorkspaceHealth(Record):
    folder: Path
    format: int
    free_bytes: int
    healthy: bool
    problems: tuple[str, ...]


class Diagnosis(Record):
    versions: dict[str, str]
    devices: tuple[str, ...]
    decoders: dict[str, bool]
    language_model: AssistantStatus
    workspace: WorkspaceHealth

    def lines(self) -> Iterator[str]:
        decoders = [name if ready else f"{name} MISSING" for name, ready in self.decoders.items()]
        language, workspace = self.language_model, self.workspace
        health = "healthy" if workspace.healthy else "with problems"
        yield f"Versions: {', '.join(f'{name} {at}' for name, at in self.versions.items())}"
        yield f"Devices: {', '.join(self.devices)}\nDecoders: {', '.join(decoders)}"
        yield f"Language model: {language.unavailable or language.path}"
        yield (
            f"Workspace: {workspace.folder}, format {workspace.format}, "
            f"{workspace.free_bytes / 1e9:.1f} GB free, {health}"
        )
        yield from (f"  {problem}" for problem in workspace.problems)


@operation("doctor")
def doctor(context: Context, request: Request) -> Diagnosis:
    """Check the devices, the image decoders, the language model and the workspace."""
    context.job.report("Checking this computer")
    capabilities = context.workers.ask(ListCapabilities(), context.job)
    workspace = context.workspace
    problems = _problems(workspace)
    return Diagnosis(
        versions=scoring_versions(),
        devices=capabilities.devices,
        decoders=capabilities.decoders,
        language_model=assistant_status(context.engine.assistant),
        workspace=WorkspaceHealth(
            folder=workspace.folder,
            format=format_version(workspace.database),
            free_bytes=shutil.disk_usage(workspace.folder).free,
            healthy=not problems,
            problems=tuple(problems),
        ),
    )


def _problems(workspace: Workspace) -> list[str]:
    checked = [row[0] for row in workspace.database.rows("PRAGMA integrity_check")]
    stored = {
        **{f"model '{model.name}'": model.sha256 for model in workspace.tools.all()},
        **{f"report {each.sha256[:8]}": each.sha256 for each in workspace.runs.reports()},
        **{
            f"scores of audit {run}": sha256
            for run, sha256 in workspace.runs.audit_fields("run", "provenance.scores_sha256")
        },
    }
    return [
        *(f"The database is damaged: {line}" for line in checked if line != "ok"),
        *(
            f"Missing or damaged: the stored {what}."
            for what, sha256 in stored.items()
            if not workspace.blobs.is_whole(sha256)
        ),
        *(
            f"The folder of the data set '{dataset.name}' cannot be found."
            for dataset in workspace.datasets.all()
            if not dataset.folder.is_dir()
        ),
    ]
