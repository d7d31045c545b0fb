"""The optional language model that sees, and drafts answers about an image."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError, WorkerCrashed
from overread.domain.record import Record
from overread.jobs.vision_orders import DraftAnswer
from overread.language.availability import missing_runtime
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.store.files import draft_of, put_in_place
from overread.store.workspace import user_folder
from overread_models.downloads import check_gguf

_PROJECTOR = "projector"


class InstallVision(Request):
    file: Annotated[UserPath, Argument("FILE.gguf", positional=True)] = Field(
        description="a language model that takes images, such as MedGemma"
    )
    projector: Annotated[UserPath, Argument("MMPROJ.gguf")] = Field(
        description="the image projector that was published with it"
    )


class RemoveVision(Request):
    def needs_approval(self) -> str:
        return "removing the vision model"


class VisionStatus(Record):
    path: Path | None
    unavailable: str | None
    """Why no vision model can be used; None when one can."""

    @property
    def files(self) -> tuple[Path, Path]:
        assert self.path
        return self.path, self.path.parent.with_name(_PROJECTOR)

    def lines(self) -> Iterator[str]:
        yield self.unavailable or f"{self.files[0].stem} drafts answers about images."


@operation("vision install", in_history=True)
def install_vision(context: Context, request: InstallVision) -> VisionStatus:
    """Install a language model that drafts answers about an image, in place of any other."""
    for file in (request.file, request.projector):
        check_gguf(file)
    drafted(context, DraftAnswer(request.file, request.projector, "Say one word.", None))
    context.job.report("Copying the vision model")
    with draft_of(_folder()) as draft:
        (draft / "model").mkdir(parents=True)
        shutil.copyfile(request.file, draft / "model" / request.file.name)
        shutil.copyfile(request.projector, draft / _PROJECTOR)
        shutil.rmtree(_folder(), ignore_errors=True)
        put_in_place(draft, _folder())
    return vision_status()


@operation("vision show")
def show_vision(context: Context, request: Request) -> VisionStatus:
    """Say which language model drafts answers about images, or why none does."""
    return vision_status()


@operation("vision remove", in_history=True)
def remove_vision(context: Context, request: RemoveVision) -> VisionStatus:
    """Remove the language model that drafts answers about images."""
    if _folder().exists():
        shutil.rmtree(_folder())
    return vision_status()


def vision_status() -> VisionStatus:
    path = next(_folder().glob("model/*"), None)
    lacking = missing_runtime() if path else "No vision model is installed."
    return VisionStatus(path=path, unavailable=lacking)


def drafted(context: Context, order: DraftAnswer) -> str:
    try:
        return context.workers.ask(order, context.job)
    except WorkerCrashed as crash:
        raise InputError(
            f"llama.cpp crashed on {order.gguf.name}. It or its projector may be damaged, or too "
            "large for this computer's memory."
        ) from crash


def _folder() -> Path:
    return user_folder() / "vision-model"
