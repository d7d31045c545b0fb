"""Setting two results side by side, figure by figure."""

import math
from collections.abc import Iterator
from typing import Any

from overread.domain.record import Record

# Another device or batch size moves a score by about a millionth.
TOLERANCE = 1e-4
_JUDGEMENTS = ("verdict", "outcome")
_NAMING = ("case", "population", "finding", "label", "factor", "group", "shift", "level", "start")
_NAMING_LAST = ("metric", "measure", "kind", "generator")
_NO_FIGURES = ("seconds", "examples", "similar")
Figure = bool | int | float | str | None


class Disagreement(Record):
    figure: str
    stored: Figure
    repeated: Figure


def figures_of(value: Any, place: str = "") -> Iterator[tuple[str, Figure]]:
    """Numbers and verdicts. Sentences are left out, as a later release may word them anew."""
    if isinstance(value, dict):
        for name, part in value.items():
            if name not in _NO_FIGURES and (name in _JUDGEMENTS or not isinstance(part, str)):
                yield from figures_of(part, f"{place} {name}".strip())
    elif isinstance(value, list):
        seen: dict[str, int] = {}
        for part in (at for at in value if not isinstance(at, str)):
            # By name, so that one row more does not put all the later ones out of step.
            name = _name_of(part)
            seen[name] = times = seen.get(name, 0) + 1
            number = f" {times}" * (times > 1 or not name)
            yield from figures_of(part, f"{place} ({f'{name}{number}'.strip()})")
    elif value is not None:
        yield place, value


def disagreements(stored: dict[str, Figure], repeated: dict[str, Figure]) -> list[Disagreement]:
    return [
        Disagreement(figure=name, stored=stored.get(name), repeated=repeated.get(name))
        for name in stored | repeated
        if not _agree(stored.get(name), repeated.get(name))
    ]


def _agree(one: Figure, other: Figure) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return one == other


def _name_of(row: Any) -> str:
    names = (row.get(key) for key in (*_NAMING, *_NAMING_LAST)) if isinstance(row, dict) else ()
    shown = (name for name in names if isinstance(name, str | int | float))
    return ", ".join(f"{name:.4g}" if isinstance(name, float) else str(name) for name in shown)
