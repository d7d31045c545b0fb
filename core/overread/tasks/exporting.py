"""Writing a model in other formats. A file is kept only if it gives the model's own scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import safetensors.torch
import torch

from overread.domain.calibration import logit
from overread.domain.errors import InputError
from overread.domain.exports import MARK_KEY, ExportedFile
from overread.domain.record import Floats
from overread.inference.inspection import prove
from overread.inference.probing import made_up_inputs
from overread.inference.scorer import open_runner, scores_from_outputs
from overread.jobs.export_orders import WriteModel, WrittenModel
from overread.jobs.job import Progress
from overread.store.files import sha256_of, write_whole
from overread_models import onnx_writing
from overread_models.card import Loading, ModelCard
from overread_models.card_file import card_text, read_card
from overread_models.errors import ModelError, gist
from overread_models.formats import Format, format_of
from overread_models.runner import FAULTS, Runner

# Reordering float32 sums moves an output by about a millionth of the largest.
_SCORE_TOLERANCE, _LOGIT_TOLERANCE = 1e-4, 1e-3
_SUREST_LOGIT = 25
_SUFFIXES: dict[Format, str] = {
    "checkpoint": ".pth",
    "safetensors": ".safetensors",
    "torchscript": ".pt",
    "exported": ".pt2",
    "onnx": ".onnx",
    "archive": ".zip",
}

Making = Callable[[], tuple[bytes, ModelCard]]


def write_model(order: WriteModel) -> Iterator[WrittenModel | Progress]:
    yield Progress("Loading the model")
    model, folder = _Model(order), _Folder(order)
    is_onnx = model.network.library == "onnxruntime"
    yield Progress("Writing and checking the safetensors file")
    has_tensors = folder.attempt(model, "safetensors", ".safetensors", model.as_safetensors)
    yield Progress("Writing and checking the ONNX file")
    has_graph = folder.attempt(model, "ONNX", "-onnx.onnx", model.as_onnx)
    if not (has_tensors or (is_onnx and has_graph)):
        folder.write(model, "stored", _SUFFIXES[model.format], lambda: (model.content, order.card))
    if order.card.calibration:
        folder.notes.append(
            ("The calibration is built into the ONNX graph, so its card has none. " * has_graph)
            + "With any other file, whoever runs it must apply the [calibration] on its card."
            * (len(folder.files) > 2 * has_graph)
        )
    folder.notes.append("No file holds the preparation of images or the thresholds. The cards do.")
    yield WrittenModel(tuple(folder.files), tuple(note.strip() for note in folder.notes))


class _Model:
    """As the workspace holds it."""

    def __init__(self, order: WriteModel) -> None:
        self._path, self.card = order.weights, order.card
        self.content = order.weights.read_bytes()
        self.format = format_of(self.content, "The stored model")
        self._runner, self.network = open_runner(order.weights, order.card)
        self.inputs = made_up_inputs(order.card.input)
        with torch.no_grad():
            outputs = self._runner(self.inputs)
        self._outputs, self.scores = outputs.shape[1], scores_from_outputs(outputs, order.card)

    def as_safetensors(self) -> tuple[bytes, ModelCard]:
        if self.format == "safetensors":
            # The same bytes have the hash that audits and the gate name.
            return self.content, self.card
        if not self.network.architectures:
            raise ModelError(
                "that format holds only weights, and the layers of this model "
                f"({self.network.format}) are not an architecture that Overread can build by name"
            )
        state = self.network.module.state_dict()
        tensors = {
            key: at.clone(memory_format=torch.contiguous_format) for key, at in state.items()
        }
        loading = self.card.loading.model_copy(update={"weights": None, "ignore": ()})
        return safetensors.torch.save(tensors), self.card.model_copy(update={"loading": loading})

    def as_onnx(self) -> tuple[bytes, ModelCard]:
        card = self.card
        if self.network.library == "onnxruntime":
            graph = onnx_writing.graph_in(self._path)
        else:
            image = self.inputs[:1].mT if card.loading.transposed else self.inputs[:1]
            image = image.movedim(1, -1) if self.network.channels_at_end else image
            batch = image.expand(self._runner.batch or 1, *image.shape[1:]).contiguous()
            graph = onnx_writing.graph_of(self.network, batch)
            kept = card.loading.model_dump(include={"output", "columns", "transposed"})
            spec = card.input.model_copy(update={"transform_input": None})
            card = card.model_copy(
                update={"architecture": "", "loading": Loading(**kept), "input": spec}
            )
        if card.calibration:
            card = onnx_writing.build_in_calibration(graph, card, self._outputs)
        said = {entry.key: entry.value for entry in graph.metadata_props if entry.key != MARK_KEY}
        if mark := (card.model_extra or {}).get(MARK_KEY):
            said[MARK_KEY] = str(mark)
        onnx.helper.set_model_props(graph, said | {"overread_card": card_text(card)})
        return graph.SerializeToString(), card


@dataclass
class _Folder:
    order: WriteModel
    files: list[ExportedFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def attempt(self, model: _Model, kind: str, ending: str, make: Making) -> bool:
        try:
            self.write(model, kind, ending, make)
        except (ModelError, *FAULTS) as error:
            reason = str(error) if isinstance(error, ModelError) else gist(error)
            self.notes.append(f"No {kind} file could be made: {reason.removesuffix('.')}.")
            return False
        return True

    def write(self, model: _Model, kind: str, ending: str, make: Making) -> None:
        content, card = make()
        weights = self.order.folder / f"{self.order.stem}{ending}"
        beside = weights.with_suffix(".toml")
        write_whole(weights, content)
        write_whole(beside, card_text(card).encode())
        self.notes.append(f"The {kind} file {_checked(model, weights, beside)}")
        what = f"The {kind} file"
        if kind == "stored":
            what = f"The file as it was added ({model.network.format})"
        self.files += [
            ExportedFile(
                name=weights.name, kind="weights", description=what, sha256=sha256_of(weights)
            ),
            ExportedFile(
                name=beside.name, kind="card", description="Its card", sha256=sha256_of(beside)
            ),
        ]


def _checked(model: _Model, weights: Path, card_file: Path) -> str:
    """Reads both files as `model add` would, and scores with them."""
    try:
        network, card, _ = prove(weights, read_card(card_file))
    except InputError as error:
        raise ModelError(str(error)) from error
    runner = Runner(network, card.loading)
    # Prepared by the card as it was read back, so that a lost key shows.
    inputs = made_up_inputs(card.input)
    runner.find_batch_size(inputs[:1])
    with torch.no_grad():
        scores = scores_from_outputs(runner(inputs), card)
    if card.labels != model.card.labels or not _agree(scores, model.scores, card):
        raise ModelError("it did not give the same scores as the model")
    apart = float(np.abs(scores - model.scores).max())
    how = f"to within {apart:.1e}" if apart else "exactly"
    return f"was read back with its card, and gave the model's scores {how} on {len(inputs)} " + (
        f"made-up inputs. It takes only batches of {runner.batch}, as the original does."
        if runner.batch
        else "made-up inputs."
    )


def _agree(scores: Floats, expected: Floats, card: ModelCard) -> bool:
    if np.abs(scores - expected).max() > _SCORE_TOLERANCE:
        return False
    if card.output == "probabilities":
        return True
    # Scores near 0 or 1 would hide a wrong network.
    got, wanted = (np.clip(logit(at), -_SUREST_LOGIT, _SUREST_LOGIT) for at in (scores, expected))
    return bool(np.abs(got - wanted).max() <= _LOGIT_TOLERANCE * max(1, np.abs(wanted).max()))
