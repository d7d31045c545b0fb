"""Running out of memory, on a pretended GPU."""

import numpy as np
import pytest
import torch

from overread.domain.errors import InputError
from overread.domain.plan import CLEAN
from overread.inference.scorer import Scorer
from support.builders import card
from support.networks import IMAGES, tiny

NETWORK = tiny()
NO_ROOM = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.fixture
def scorer_failing(monkeypatch):
    """Nothing really moves, and the network fails on more images than its device has room for."""
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Test card")
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, *_: tensor)

    def make(room, fault):
        class Cramped(torch.nn.Module):
            def forward(self, images):
                if len(images) > room[scorer.device.type]:
                    raise fault
                return NETWORK(images)

        scorer = Scorer(Cramped(), card(), torch.device("cuda"))
        return scorer

    return make


@pytest.mark.parametrize(
    ("room", "fault", "said"),
    [
        (2, NO_ROOM, "cuda (Test card)"),
        (0, NO_ROOM, "cpu, after cuda (Test card) ran out of memory"),
        (0, RuntimeError("CUBLAS_STATUS_ALLOC_FAILED"), "cpu, after cuda (Test card) ran out"),
        (0, RuntimeError("Expected all tensors to be on the same device"), "cpu, as the model"),
    ],
)
def test_the_batch_shrinks_or_moves_to_the_cpu_and_says_so(scorer_failing, room, fault, said):
    scorer = scorer_failing({"cuda": room, "cpu": 99}, fault)
    scores = scorer.score(IMAGES, [""] * 7, CLEAN, 0)
    assert np.abs(scores - NETWORK(IMAGES).softmax(1).numpy()).max() < 1e-6
    assert scorer.device_name.startswith(said)


def test_no_room_anywhere_ends_in_a_message(scorer_failing):
    scorer = scorer_failing({"cuda": 0, "cpu": 0}, NO_ROOM)
    with pytest.raises(InputError, match="too little free memory"):
        scorer.score(IMAGES, [""] * 7, CLEAN, 0)


def test_another_fault_is_not_hidden_by_a_fall_back(scorer_failing):
    scorer = scorer_failing({"cuda": 0, "cpu": 99}, RuntimeError("illegal memory access"))
    with pytest.raises(RuntimeError, match="illegal"):
        scorer.score(IMAGES, [""] * 7, CLEAN, 0)
