"""The charts and images that go with a reply. They are copies, so only the newest are kept."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from overread.domain.audit_run import Audit
from overread.domain.errors import InputError
from overread.domain.explanation import Explanation
from overread.domain.monitoring import Monitoring
from overread.domain.palette import LIGHT
from overread.domain.record import Record
from overread.domain.repair import Repair
from overread.operations.explaining.exporting import with_files
from overread.operations.operation import Context
from overread.store.files import write_whole

_STEPS_KEPT, _ROWS, _INCHES, _DPI = 40, 6, 6.4, 150


def pictures_of(context: Context, result: Record, step: int) -> tuple[Path, ...]:
    folder = context.workspace.assistant_cache / f"{context.run_id}-{step}"
    if isinstance(result, Explanation):
        first = result.model_copy(update={"cases": result.cases[:1], "mean_edit": None})
        (case,) = with_files(context, first, folder, unmarked=False).cases
        paths = [at for at in (case.original, case.counterfactual, case.difference) if at]
    else:
        paths = []
        for png in _charts(result):
            write_whole(path := folder / "chart.png", png)
            paths.append(path)
    with suppress(OSError, InputError):
        for old in sorted(folder.parent.iterdir(), key=lambda at: at.stat().st_mtime)[
            :-_STEPS_KEPT
        ]:
            shutil.rmtree(old)
    return tuple(paths)


def _charts(result: Record) -> Iterator[bytes]:
    if not isinstance(result, Monitoring | Audit | Repair):
        return
    # Matplotlib is slow to load.
    from overread.charts.before_after import before_after, before_after_height
    from overread.charts.canvas import render
    from overread.charts.flag_rate_png import flag_rate_png
    from overread.charts.heat_map import ROW_HEIGHT, heat_map

    if isinstance(result, Monitoring):
        alerted = (at.finding for at in reversed(result.alerts) if at.finding in result.findings)
        if finding := next(alerted, None) or next(iter(result.findings), None):
            yield flag_rate_png(result, finding)
    elif isinstance(result, Repair):
        changes = [at for at in result.gate.changes if at.metric == result.gate.changes[0].metric]
        size = (_INCHES, before_after_height(changes))
        yield render(partial(before_after, changes), size, _DPI, LIGHT).png
    elif len({cell.label for cell in result.cells}) == 1:
        rows = result.grid(result.cells[0].label)[:_ROWS]
        yield render(partial(heat_map, rows), (_INCHES, len(rows) * ROW_HEIGHT), _DPI, LIGHT).png
