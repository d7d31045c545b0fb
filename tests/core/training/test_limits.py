from dataclasses import replace

import pytest
import torch

from overread.domain.errors import InputError
from overread.jobs.training_orders import TrainNetwork, TryRemedies
from overread.tasks.repairing import try_remedies
from overread.tasks.training import train_network
from overread.training.batches import Batches
from overread.training.examples import Images
from overread.training.limits import within_limits
from overread.training.scoring import Sitting
from support.lessons import lesson_of


@pytest.mark.parametrize("remedy", [None, "batch_norm", "fine_tuning"])
def test_too_little_memory_names_the_batch_size(site, tmp_path, monkeypatch, remedy):
    monkeypatch.setattr(Batches, "at", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    lesson = lesson_of(site, tmp_path)
    work = train_network(TrainNetwork(lesson))
    if remedy:
        work = try_remedies(TryRemedies(lesson, (remedy,)))
    with pytest.raises(InputError, match=r"on 8 images at once.*--batch-size"):
        list(work)


def test_a_layer_that_apples_gpu_lacks_sends_the_user_to_the_cpu():
    with pytest.raises(InputError, match="--device cpu"), within_limits(torch.device("mps"), 8):
        raise RuntimeError("Adaptive pool MPS: input sizes must be divisible by output sizes.")
    with pytest.raises(RuntimeError), within_limits(torch.device("mps"), 8):
        raise RuntimeError("Another fault.")


@pytest.mark.parametrize(("slices", "most_at_once"), [(1, 12), (5, 5)])
def test_volumes_that_are_scored_by_slice_are_held_one_at_a_time(
    site, tmp_path, monkeypatch, slices, most_at_once
):
    lesson, held = lesson_of(site, tmp_path), []
    flat = lesson.select["old"]
    sources = tuple(at.model_copy(update={"parts": at.parts * slices}) for at in flat.sources)
    monkeypatch.setattr(Images, "of", lambda _, source: torch.zeros(source.count, 1, 32, 32))

    class Counting:
        def score_slices(self, shown, seed):
            held.append(len(shown))
            return torch.full((len(shown), 2), 0.5).numpy()

    sitting = Sitting(
        lesson, Images(None, lesson.card), {"old": replace(flat, sources=sources)}, 99
    )
    list(sitting.sit(Counting(), float))
    assert (max(held), sum(held)) == (most_at_once, 12 * slices)
