from collections.abc import Iterator
from pathlib import Path

from overread.domain.record import Record
from overread.domain.runs import Interruption
from overread.jobs.tasks import ListCapabilities
from overread.operations.assistant import AssistantStatus, assistant_status
from overread.operations.explaining.vision import VisionStatus, vision_status
from overread.operations.operation import Context, Request, operation
from overread.operations.score_recipes import scoring_versions
from overread.store.health import find_problems, free_bytes
from overread.store.migrations import format_version
from overread.store.workspace import Workspace

_INTERRUPTIONS_LISTED = 3


class WorkspaceHealth(Record):
    folder: Path
    format: int | None
    """None when the database cannot be read."""
    free_bytes: int
    healthy: bool
    problems: tuple[str, ...]
    interrupted: tuple[Interruption, ...]
    """The latest jobs that were cut short. They left nothing behind, so they are no problem."""


class Diagnosis(Record):
    versions: dict[str, str]
    devices: tuple[str, ...]
    decoders: dict[str, bool]
    language_model: AssistantStatus
    vision_model: VisionStatus
    workspace: WorkspaceHealth

    def lines(self) -> Iterator[str]:
        decoders = [name if ready else f"{name} MISSING" for name, ready in self.decoders.items()]
        language, workspace = self.language_model, self.workspace
        health = "healthy" if workspace.healthy else "with problems"
        yield f"Versions: {', '.join(f'{name} {at}' for name, at in self.versions.items())}"
        yield f"Devices: {', '.join(self.devices)}\nDecoders: {', '.join(decoders)}"
        yield f"Language model: {language.unavailable or language.path}"
        yield f"Vision model: {self.vision_model.unavailable or self.vision_model.path}"
        yield (
            f"Workspace: {workspace.folder}, format {workspace.format or 'unknown'}, "
            f"{workspace.free_bytes / 1e9:.1f} GB free, {health}"
        )
        yield from (f"  {line}" for line in (*workspace.problems, *workspace.interrupted))


@operation("doctor", despite_damage=True)
def doctor(context: Context, request: Request) -> Diagnosis:
    """Check the devices, the image decoders, the language model and the workspace."""
    context.job.report("Checking this computer")
    capabilities = context.workers.ask(ListCapabilities(), context.job)
    context.job.report("Checking the workspace")
    return Diagnosis(
        versions=scoring_versions(),
        devices=capabilities.devices,
        decoders=capabilities.decoders,
        language_model=assistant_status(context.engine.assistant),
        vision_model=vision_status(),
        workspace=_health(context.workspace),
    )


def _health(workspace: Workspace) -> WorkspaceHealth:
    problems = list(find_problems(workspace))
    readable = all(problem.kind != "database" for problem in problems)
    interrupted = workspace.runs.interruptions() if readable else []
    return WorkspaceHealth(
        folder=workspace.folder,
        format=format_version(workspace.database) if readable else None,
        free_bytes=free_bytes(workspace),
        healthy=not problems,
        problems=tuple(problem.text for problem in problems),
        interrupted=tuple(interrupted[:_INTERRUPTIONS_LISTED]),
    )
