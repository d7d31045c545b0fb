from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch

from overread.demo.phantom_files import write_phantom
from overread.domain import catalogue
from overread.domain.plan import Condition
from overread.domain.sources import Source
from overread.inference.slices import Prepared, as_picture, prepared_slices
from overread.jobs.job import Progress
from overread.jobs.sheet_orders import DrawSheet, Sheet
from overread.report.contact_sheet import TILE, Row, Tile, sheet_bytes
from overread.shifts.apply import apply_shift
from overread.store.files import temporary_folder
from overread.tasks.images import opened_at, reading
from overread_models.card import InputSpec, Modality

_SEED = 0


def draw_sheet(order: DrawSheet) -> Iterator[Sheet | Progress]:
    everything = [at for name, _ in order.rows for at in _conditions(name)]
    own = _prepared(order.image, order.slice, everything) if order.image else None
    phantoms: dict[Modality, Prepared] = {}
    rows = []
    for done, (name, modality) in enumerate(order.rows):
        yield Progress("Drawing the shifts", done / len(order.rows))
        if own is None and modality not in phantoms:
            with temporary_folder() as folder:
                phantom = _prepared(write_phantom(modality, folder), None, everything)
            # Not by its hash, which rounding would change from one machine to the next.
            phantoms[modality] = replace(phantom, name=modality)
        rows.append(_row(name, modality, own or phantoms[modality]))
    unchanged = tuple(row.name for row in rows if not any(tile.changed for tile in row.tiles))
    yield Sheet(sheet_bytes(rows, order.form), unchanged)


def _conditions(name: str) -> list[Condition]:
    return [Condition(shift=name, level=level) for level in catalogue.shift(name).levels]


def _prepared(image: Path | Source, index: int | None, conditions: list[Condition]) -> Prepared:
    source, index = opened_at(image, index)
    with reading(source, index) as reader:
        spec = InputSpec(size=(TILE, TILE))
        return next(prepared_slices(reader, source, [index], spec, conditions))


def _row(name: str, modality: Modality, image: Prepared) -> Row:
    info, tiles = catalogue.shift(name), []
    for condition in _conditions(name):
        shifted = apply_shift(image.pixels, condition, _SEED, [image.name], [image.surroundings])
        tile = Tile(
            picture=as_picture(shifted),
            caption=info.level_text(condition.level) or info.title,
            everyday=info.is_plausible(condition.level, modality),
            changed=not torch.allclose(shifted, image.pixels, atol=1e-5),
        )
        tiles.append(tile)
    return Row(name, info.title, info.unit, as_picture(image.pixels), tiles)
