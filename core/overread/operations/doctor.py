import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.history import Chain
from overread.domain.record import Record
from overread.domain.runs import Interruption, now
from overread.domain.self_test import Gpus, Trial
from overread.domain.wording import local_time
from overread.jobs.installation import BUILD_RECORD, program_folder
from overread.jobs.self_test_orders import ListCapabilities
from overread.operations.assistant import AssistantStatus, assistant_status
from overread.operations.explaining.vision import VisionStatus, vision_status
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.score_recipes import scoring_versions
from overread.operations.self_test import self_test, with_llama
from overread.store.files import check_destination, write_whole
from overread.store.health import find_problems, free_bytes
from overread.store.migrations import format_version
from overread.store.workspace import Workspace

_INTERRUPTIONS_LISTED = 3


class Examine(Request):
    quick: bool = Field(False, description="leave out the self-test")
    out: Annotated[UserPath | None, Argument("X.txt")] = Field(
        None, description="also write the result to this file; as JSON if it ends in .json"
    )


class WorkspaceHealth(Record):
    folder: Path
    format: int | None
    """None when the database cannot be read."""
    free_bytes: int
    healthy: bool
    problems: tuple[str, ...]
    interrupted: tuple[Interruption, ...]
    """The latest jobs that were cut short. They left nothing behind, so they are no problem."""
    history: Chain | None


class Diagnosis(Record):
    passed: bool
    """No part of the self-test failed, and the workspace is healthy."""
    checked_at: str
    computer: str
    installation: str
    self_test: tuple[Trial, ...]
    gpu: Gpus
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
        yield f"Overread's checks: {'passed' if self.passed else 'FAILED'}"
        yield f"Checked: {local_time(self.checked_at)}, on {self.computer}"
        yield f"Installation: {self.installation}"
        yield f"Versions: {', '.join(f'{name} {at}' for name, at in self.versions.items())}"
        yield f"Devices: {', '.join(self.devices)}\nGPU: {self.gpu}"
        yield f"Decoders: {', '.join(decoders)}"
        yield f"Language model: {language.unavailable or language.path}"
        yield f"Vision model: {self.vision_model.unavailable or self.vision_model.path}"
        yield (
            f"Workspace: {workspace.folder}, format {workspace.format or 'unknown'}, "
            f"{workspace.free_bytes / 1e9:.1f} GB free, {health}"
        )
        yield from (f"  {line}" for line in (*workspace.problems, *workspace.interrupted))
        yield f"History: {workspace.history or 'cannot be read'}"
        yield "Self-test" + ": left out" * (not self.self_test)
        yield from (f"  {trial}" for trial in self.self_test)


@operation("doctor", despite_damage=True)
def doctor(context: Context, request: Examine) -> Diagnosis:
    """Run a self-test, and check the devices, the language model and the workspace."""
    as_json = bool(request.out and request.out.suffix.lower() == ".json")
    if request.out:
        check_destination(request.out, ".json" if as_json else ".txt")
    context.job.report("Checking this computer")
    capabilities = context.workers.ask(ListCapabilities(), context.job)
    language = assistant_status(context.engine.assistant)
    gpus, trials = with_llama(context, capabilities.gpus)
    if not request.quick:
        trials += self_test(context, language)
    context.job.report("Checking the workspace")
    health = _health(context.workspace)
    found = Diagnosis(
        passed=health.healthy and all(trial.outcome != "failed" for trial in trials),
        checked_at=now(),
        computer=f"{platform.node()}, {platform.platform()}",
        installation=_installation(),
        self_test=tuple(trials),
        gpu=gpus,
        versions=scoring_versions(),
        devices=capabilities.devices,
        decoders=capabilities.decoders,
        language_model=language,
        vision_model=vision_status(),
        workspace=health,
    )
    if request.out:
        text = found.model_dump_json(indent=1) if as_json else "\n".join(found.lines())
        write_whole(request.out, f"{text}\n".encode())
    return found


def _installation() -> str:
    if (folder := program_folder()) is None:
        return "run from source"
    with suppress(OSError, ValueError, KeyError):
        build = json.loads((folder / BUILD_RECORD).read_text(encoding="utf-8"))
        return f"{build['flavour']} flavour, built {build['built_at'][:10]}, in {folder}"
    return f"packaged, in {folder}; its {BUILD_RECORD} cannot be read"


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
        history=workspace.history.check() if readable else None,
    )
