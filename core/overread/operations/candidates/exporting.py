"""A model as files to hand over: safetensors, ONNX, their cards, and the record of its repair."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from overread.domain.candidates import Candidate
from overread.domain.errors import InputError
from overread.domain.exports import MARK_KEY, ExportedFile
from overread.domain.tools import ModelVersion
from overread.jobs.export_orders import WriteChangeRecord, WriteModel
from overread.jobs.tasks import CheckKey, KeyChoice, SignedPdf
from overread.operations.candidates.deciding import require_whole
from overread.operations.candidates.origins import Origin, model_to_export, origin_of
from overread.operations.candidates.recording import change_record
from overread.operations.candidates.requests import ExportModel, ModelExported
from overread.operations.operation import Context, operation
from overread.operations.reports import keep_report
from overread.store.files import check_destination, draft_of, put_in_place, write_whole
from overread_models.card import ModelCard

_LONGEST_NAME = 60
_ENDINGS = (".toml", ".safetensors", "-onnx.toml", "-onnx.onnx")
_JSON, _PDF = "-change-record.json", "-change-record.pdf"


@operation("model export", recorded=True, asking_approves=True)
def export_model(context: Context, request: ExportModel) -> ModelExported:
    """Write a model as safetensors and ONNX with their cards, and a repair's change record."""
    workspace, out = context.workspace, request.out
    model = model_to_export(workspace, request.name)
    origin, key = origin_of(workspace, model), request.key_choice(workspace)
    candidate, stem = origin.candidate, _stem(model, origin)
    check_destination(out / f"{stem}.toml", ".toml")
    _require_free([out / f"{stem}{at}" for at in (*_ENDINGS, _JSON, _PDF)])
    require_whole(workspace, model)
    if candidate:
        context.workers.ask(CheckKey(key), context.job)
    with draft_of(out / stem) as folder:
        folder.mkdir()
        order = WriteModel(model.weights, _marked(model.card, origin), folder, stem)
        written = context.workers.ask(order, context.job)
        files, signed = written.files, None
        if candidate:
            files, signed = _with_record(context, candidate, origin.mark, order, files, key)
        with _reserved([out / at.name for at in files]):
            for file in files:
                put_in_place(folder / file.name, out / file.name)
            if candidate and signed:
                title = f"Change record of {candidate.candidate}, with its export"
                keep_report(workspace, candidate.run, title, signed, out / f"{stem}{_PDF}")
    return ModelExported(
        name=model.name,
        version=model.version,
        out=out,
        files=files,
        notes=written.notes,
        repair=candidate.run if candidate else None,
        standing=candidate.standing if candidate else None,
        mark=origin.mark,
        warning=candidate.repair.warning if candidate else None,
    )


def _stem(model: ModelVersion, origin: Origin) -> str:
    name = re.sub(r"[^\w-]+", "_", model.name)[:_LONGEST_NAME]
    return f"{name}-v{model.version}" + "-NOT-FOR-CLINICAL-USE" * bool(origin.mark)


def _marked(card: ModelCard, origin: Origin) -> ModelCard:
    if not (origin.mark or origin.candidate):
        return card
    fields = card.model_dump(exclude={MARK_KEY})
    return ModelCard.model_validate(fields | ({MARK_KEY: origin.mark} if origin.mark else {}))


def _with_record(
    context: Context,
    candidate: Candidate,
    mark: str | None,
    order: WriteModel,
    files: tuple[ExportedFile, ...],
    key: KeyChoice,
) -> tuple[tuple[ExportedFile, ...], SignedPdf]:
    def written(ending: str, description: str, content: bytes) -> ExportedFile:
        name, sha256 = f"{order.stem}{ending}", hashlib.sha256(content).hexdigest()
        write_whole(order.folder / name, content)
        return ExportedFile(name=name, kind="change_record", description=description, sha256=sha256)

    context.job.report("Writing the change record")
    record = change_record(context.workspace, candidate)
    record = record.model_copy(update={"mark": mark, "files": files})
    content = record.model_dump_json(indent=2).encode()
    files += (written(_JSON, "The change record, for programs", content),)
    asked = WriteChangeRecord(record.model_copy(update={"files": files}), key)
    signed = context.workers.ask(asked, context.job)
    return (*files, written(_PDF, "The signed change record", signed.content)), signed


def _require_free(paths: Sequence[Path]) -> None:
    if taken := [path for path in paths if path.exists() or path.is_symlink()]:
        raise InputError(
            f"{taken[0]} exists, and an export overwrites nothing. Give another folder."
        )


@contextmanager
def _reserved(paths: Sequence[Path]) -> Iterator[None]:
    """Claims every name first. If anything then fails, none of them is left behind."""
    _require_free(paths)
    claimed = []
    try:
        for path in paths:
            path.touch(exist_ok=False)
            claimed.append(path)
        yield
    except BaseException:
        for path in claimed:
            path.unlink(missing_ok=True)
        raise
