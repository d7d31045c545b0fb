"""How fast a model scores on this computer, and so how long an audit will take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from overread.domain.record import Record
from overread.jobs.image_orders import MeasureSpeed, Speed
from overread.operations.audit_scoring import AuditScoring
from overread.operations.operation import Context
from overread.operations.score_gathering import ScoreTable
from overread.operations.score_recipes import speed_recipe

_KEY = "speed"
_PASSES_WORTH_TIMING = 1000
_SECONDS_WORTH_SAYING = 10
_START_SECONDS = 6
_PROBE_PASSES = 400
# Uncompressed. Compressed files take longer.
_SECONDS_TO_READ_A_PIXEL = 1.1e-8
# With fewer, the time of a run says more about reading its files than about the model.
_PASSES_A_SLICE_WORTH_REMEMBERING = 5


class AuditTime(Record):
    scores_at_most: int
    """Forward passes that the cache does not hold: one for each slice under each condition."""
    scores_likely: int
    scores_per_second: float
    seconds_at_most: float
    seconds_likely: float
    text: str

    def lines(self) -> Iterator[str]:
        yield self.text


def estimate_time(context: Context, scoring: AuditScoring) -> AuditTime:
    """Also gives the table its tuned batch size."""
    speed = _speed(context, scoring.table)
    scoring.table.batch_size = speed.batch_size
    most, likely = scoring.passes_at_most, scoring.passes_likely
    longest, usual = (_seconds(scoring, passes, speed) for passes in (most, likely))
    text = f"About {_duration(usual)} for {likely:,} scores."
    if _duration(usual) != _duration(longest):
        text = f"About {_duration(usual)}; {_duration(longest)} if no test can stop early."
    return AuditTime(
        scores_at_most=most,
        scores_likely=likely,
        scores_per_second=speed.scores_per_second,
        seconds_at_most=longest,
        seconds_likely=usual,
        text=text if likely else "A few seconds: every score is already known.",
    )


@contextmanager
def timed(context: Context, scoring: AuditScoring) -> Iterator[None]:
    """Says how long a job will take, and remembers the real speed of a large one for the next."""
    table, likely = scoring.table, scoring.passes_likely
    if not likely or (likely < _PASSES_WORTH_TIMING and not _known_speed(context, table)):
        yield
        return
    expected = estimate_time(context, scoring)
    if expected.seconds_likely >= _SECONDS_WORTH_SAYING:
        context.job.announce(expected.text)
    began = time.monotonic()
    yield
    enough = max(_PASSES_WORTH_TIMING, _PASSES_A_SLICE_WORTH_REMEMBERING * table.slices)
    if table.batch_size and table.passes >= enough:
        _remember(
            context, table, Speed(table.batch_size, table.passes / (time.monotonic() - began))
        )


def _seconds(scoring: AuditScoring, passes: int, speed: Speed) -> float:
    if not passes:
        return _START_SECONDS
    table = scoring.table
    pixels = float(np.mean([case.image.rows * case.image.columns for case in table.cases]))
    if whole := table.model.version.card.input.depth:
        pixels *= float(np.mean([case.image.slices for case in table.cases]))
    reading = min(passes, table.slices) * pixels * _SECONDS_TO_READ_A_PIXEL
    probing = _PROBE_PASSES if scoring.plan.probes and not whole else 0
    return _START_SECONDS + reading + (passes + probing) / speed.scores_per_second


def _speed(context: Context, table: ScoreTable) -> Speed:
    if known := _known_speed(context, table):
        return known
    speed = context.workers.ask(MeasureSpeed(table.model), context.job)
    _remember(context, table, speed)
    return speed


def _known_speed(context: Context, table: ScoreTable) -> Speed | None:
    known = context.workspace.score_cache.get(speed_recipe(table.model.version, table.model.device))
    if _KEY not in known:
        return None
    batch_size, rate = known[_KEY][0].tolist()
    return Speed(int(batch_size), rate)


def _remember(context: Context, table: ScoreTable, speed: Speed) -> None:
    recipe = speed_recipe(table.model.version, table.model.device)
    values = np.array([speed.batch_size, speed.scores_per_second])
    context.workspace.score_cache.put([(recipe, _KEY, "", values)])


def _duration(seconds: float) -> str:
    if seconds < 55:
        return f"{5 * int(seconds // 5 + 1)} s"
    return f"{round(seconds / 60)} min" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
