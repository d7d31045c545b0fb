"""Trying each part of the installation on a small job with a known answer."""

from collections.abc import Iterator
from pathlib import Path

from overread.domain.errors import Cancelled, OverreadError
from overread.domain.self_test import Gpus, Trial
from overread.domain.wording import count
from overread.jobs.installation import CHECKSUMS, model_pack, program_folder
from overread.jobs.self_test_orders import AskLlama, TryLanguagePart, TryPart
from overread.language.availability import missing_runtime
from overread.operations.assistant import AssistantStatus
from overread.operations.operation import Context
from overread.store.files import sha256_of

_PARTS = ("Image decoders", "Networks", "Statistics", "Reports", "Window")
_FILES_NAMED = 3


def self_test(context: Context, language: AssistantStatus) -> Iterator[Trial]:
    yield _files(context, "Program files", program_folder(), "it is run from source")
    if pack := model_pack():
        yield _files(context, "Model pack", pack, "it has no checksums")
    yield from (_tried(context, TryPart(part)) for part in _PARTS)
    if language.unavailable:
        yield Trial(
            name="Language model",
            outcome="failed" if language.path else "skipped",
            detail=language.unavailable,
        )
    else:
        yield _tried(context, TryLanguagePart("Language model", language.path))
    if language.embedder:
        yield _tried(context, TryPart("Embedder", language.embedder))


def with_llama(context: Context, gpus: Gpus) -> tuple[Gpus, list[Trial]]:
    """With a failed trial if llama.cpp is there and will not start."""
    if missing_runtime():
        return gpus, []
    try:
        sees, features = context.workers.ask(AskLlama(), context.job)
    except Cancelled:
        raise
    except OverreadError as error:
        detail = f"{error} It needs a processor with AVX2."
        return gpus, [Trial(name="llama.cpp", outcome="failed", detail=detail)]
    return gpus.model_copy(update={"llama_cpp": sees, "llama_cpp_features": features}), []


def _tried(context: Context, order: TryPart) -> Trial:
    context.job.report(f"Self-test: {order.part.lower()}")
    try:
        return Trial(
            name=order.part, outcome="passed", detail=context.workers.ask(order, context.job)
        )
    except Cancelled:
        raise
    except OverreadError as error:
        return Trial(name=order.part, outcome="failed", detail=str(error))


def _files(context: Context, name: str, folder: Path | None, why_not: str) -> Trial:
    if folder is None or (folder == model_pack() and not (folder / CHECKSUMS).exists()):
        return Trial(name=name, outcome="skipped", detail=why_not)
    try:
        listed = (folder / CHECKSUMS).read_text(encoding="utf-8").splitlines()
    except (OSError, ValueError):
        listed = []
    wrong = [] if listed else [CHECKSUMS]
    for done, line in enumerate(listed):
        context.job.report(f"Self-test: {name.lower()}", done / len(listed))
        sha256, _, file = line.partition("  ")
        if not _has_hash(folder / file, sha256):
            wrong.append(file)
    if not wrong:
        return Trial(name=name, outcome="passed", detail=f"{len(listed):,} match their checksums")
    some = ", ".join(wrong[:_FILES_NAMED])
    detail = f"{count(len(wrong), 'file')} missing or changed, such as {some}. Install it again."
    return Trial(name=name, outcome="failed", detail=detail)


def _has_hash(file: Path, sha256: str) -> bool:
    try:
        return sha256_of(file) == sha256
    except OSError:
        return False
