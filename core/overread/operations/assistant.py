"""Installing the language model, and finding the one to use."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError, WorkerCrashed
from overread.domain.record import Record
from overread.jobs.installation import model_pack
from overread.jobs.language_orders import FetchLanguageModel, TryLanguageModel
from overread.language.availability import missing_runtime
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation
from overread.store.files import replacing, write_whole
from overread.store.workspace import user_folder
from overread_models import embedder_files
from overread_models.downloads import check_gguf, language_models

NO_EMBEDDER = (
    "There is no embedder, so requests are matched by their words alone, and less well. "
    "`overread assistant install embedder` downloads it."
)


class InstallAssistant(Request):
    source: Annotated[str, Argument("NAME | FILE.gguf", positional=True)] = Field(
        "default",
        description="'default' or 'small' to download one, or a GGUF file to copy in; "
        "'embedder' for the embedder alone",
    )


class AssistantInstalled(Record):
    name: str
    path: Path
    warnings: tuple[str, ...]


class AssistantStatus(Record):
    path: Path | None
    unavailable: str | None
    """Why no language model can be used; None when one can."""
    embedder: Path | None = None


@operation("assistant install", recorded=True)
def install_assistant(context: Context, request: InstallAssistant) -> AssistantInstalled:
    """Install a language model. A download is the only use that Overread makes of the network."""
    lacking = missing_runtime()
    if request.source == embedder_files.FOLDER:
        return AssistantInstalled(name=request.source, path=_fetch_embedder(context), warnings=())
    if request.source in language_models():
        name = request.source
        path = context.workers.ask(FetchLanguageModel(name, _folder()), context.job)
        if not lacking:
            _try_loading(context, path)
        with suppress(InputError):
            _fetch_embedder(context)
    else:
        original = _existing_gguf(request.source)
        if not lacking:
            _try_loading(context, original)
        name, path = original.stem, _folder() / original.name
        if path.resolve() != original.resolve():
            context.job.report("Copying the language model")
            _copy(original, path)
            if beside := embedder_files.embedder_in(original.parent):
                for file in (embedder_files.TOKENIZER, embedder_files.NETWORK):
                    _copy(beside / file, _folder() / beside.name / file)
    write_whole(_pointer(), path.name.encode())
    warnings = (lacking, None if assistant_status(None).embedder else NO_EMBEDDER)
    return AssistantInstalled(name=name, path=path, warnings=tuple(filter(None, warnings)))


def chosen_assistant(context: Context) -> AssistantStatus:
    """A file that was asked for by name must be sound: it is no grounds for a fallback."""
    status = assistant_status(context.engine.assistant)
    if context.engine.assistant and status.path:
        check_gguf(status.path)
    return status


def assistant_status(override: str | None) -> AssistantStatus:
    pack = model_pack()
    embedder = embedder_files.embedder_in(_folder(), *filter(None, [pack]))
    packed = sorted(pack.glob("*.gguf")) if pack else []
    if override and override.lower() == "none":
        reason = "The language model is turned off."
        return AssistantStatus(path=None, unavailable=reason, embedder=embedder)
    if override:
        path = Path(override).expanduser().absolute()
    elif _pointer().is_file():
        path = _folder() / _pointer().read_text(encoding="utf-8")
    elif packed:
        path = packed[0]
    else:
        reason = "No language model is installed."
        return AssistantStatus(path=None, unavailable=reason, embedder=embedder)
    embedder = embedder_files.embedder_in(path.parent) or embedder
    gone = None if path.is_file() else f"The language model {path.name} is missing."
    return AssistantStatus(path=path, unavailable=gone or missing_runtime(), embedder=embedder)


def _fetch_embedder(context: Context) -> Path:
    return context.workers.ask(FetchLanguageModel(embedder_files.FOLDER, _folder()), context.job)


def _copy(original: Path, path: Path) -> None:
    with replacing(path) as copy, original.open("rb") as stream:
        shutil.copyfileobj(stream, copy)


def _existing_gguf(source: str) -> Path:
    path = Path(source).expanduser().absolute()
    if not path.exists():
        raise InputError(
            f"'{source}' is neither a file nor a language model that Overread knows. "
            f"Choose {' or '.join(language_models())}, or give a .gguf file."
        )
    check_gguf(path)
    return path


def _try_loading(context: Context, path: Path) -> None:
    context.job.report("Trying the language model")
    try:
        context.workers.ask(TryLanguageModel(path), context.job)
    except WorkerCrashed as crash:
        raise InputError(
            f"llama.cpp crashed on {path.name}. The file may be damaged, or too large for this "
            "computer's memory."
        ) from crash


def _folder() -> Path:
    return user_folder() / "language-models"


def _pointer() -> Path:
    return _folder() / "installed.txt"
