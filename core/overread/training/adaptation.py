"""Batch-norm adaptation (Schneider and others, 2020): new statistics, and no weight changed."""

from collections.abc import Iterator

import torch

from overread.training.batches import Batches
from overread.training.layers import batch_norms
from overread.training.pupil import Pupil

_IMAGES = 192


def adapt_batch_norms(pupil: Pupil, batches: Batches, batch_size: int) -> Iterator[float]:
    """On the same mixture of cases that fine-tuning would see. Yields the share that is done."""
    pupil.runner.to(pupil.device).eval()
    for norm in batch_norms(pupil.network):
        norm.reset_running_stats()
        norm.momentum = None
        norm.train()
    steps = max(1, _IMAGES // batch_size)
    for step in range(steps):
        yield step / steps
        with torch.no_grad():
            pupil.runner(batches.at(step).inputs)
    pupil.runner.eval()
