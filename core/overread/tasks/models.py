from collections.abc import Iterator
from pathlib import Path

from overread.domain.tools import ModelFacts
from overread.inference.inspection import facts_of, prove
from overread.jobs.model_orders import GatherModel, InspectModel, ProveModel, ProvenModel
from overread_models.model_files import as_one_file


def inspect_model(order: InspectModel) -> Iterator[ModelFacts]:
    yield facts_of(order.path)


def gather_model(order: GatherModel) -> Iterator[Path]:
    yield as_one_file(order.path, order.folder)


def prove_model(order: ProveModel) -> Iterator[ProvenModel]:
    network, card, notes = prove(order.weights, order.card)
    yield ProvenModel(card, network.format, network.library, network.parameters, tuple(notes))
