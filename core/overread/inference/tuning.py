"""The batch size at which a model runs fastest on this computer."""

import time

import torch

from overread.domain.plan import CLEAN
from overread.inference.scorer import Scorer

# Less than this is within the noise of a busy computer.
_GAIN_WORTH_HAVING = 1.08
_MOST_STEPS = 3
_TRIES = 3
_ENOUGH_SECONDS = 0.15
# A larger batch would only leave the processor's cache, and finding that out takes seconds.
_SECONDS_THAT_HIDE_OVERHEADS = 0.05


def tune_batch_size(scorer: Scorer, size: tuple[int, ...]) -> float:
    """Doubles it, or else halves it, for as long as that helps. Gives the scores a second."""
    usual = best = scorer.batch_size
    fastest = _rate(scorer, size, usual)
    if scorer.device.type == "cpu" and usual / fastest > _SECONDS_THAT_HIDE_OVERHEADS:
        return fastest
    for factor in (2, 0.5):
        for _ in range(_MOST_STEPS):
            batch = int(best * factor)
            if not batch or batch % scorer.least_batch:
                break
            rate = _rate(scorer, size, batch)
            # The scorer shrinks a batch that does not fit in memory.
            if scorer.batch_size != batch or rate < fastest * _GAIN_WORTH_HAVING:
                break
            best, fastest = batch, rate
        if best != usual:
            break
    scorer.batch_size = best
    return fastest


def _rate(scorer: Scorer, size: tuple[int, ...], batch: int) -> float:
    scorer.batch_size = batch
    images = torch.rand(batch, 1, *size, generator=torch.Generator().manual_seed(0))
    seconds: list[float] = []
    # The first call at a new size also prepares for it.
    while len(seconds) < 2 or (len(seconds) < _TRIES and sum(seconds) < _ENOUGH_SECONDS):
        began = time.perf_counter()
        scorer.score(images, [""] * batch, CLEAN, 0)
        seconds.append(time.perf_counter() - began)
    return batch / min(seconds)
