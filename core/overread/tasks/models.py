from collections.abc import Iterator

import torch

from overread.domain.errors import InputError
from overread.domain.plan import CLEAN
from overread.inference.scorer import Scorer
from overread.jobs.model_orders import ProveModel, ProvenModel
from overread_models.architectures import load_network


def prove_model(order: ProveModel) -> Iterator[ProvenModel]:
    network = load_network(order.weights, order.card)
    rows, columns = order.card.input.size
    ramp = torch.linspace(0, 1, rows * columns).view(1, 1, rows, columns)
    try:
        Scorer(network.module, order.card, torch.device("cpu")).score(ramp, [""], CLEAN, 0)
    except (RuntimeError, AssertionError, ValueError) as error:
        raise InputError(
            f"The model does not run on a {rows} x {columns} image ({str(error)[:160]}). "
            "Check the size on its card."
        ) from error
    count = sum(each.numel() for each in network.module.parameters())
    yield ProvenModel(order.card, 'PyTorch state dict', network.library, count, ())
