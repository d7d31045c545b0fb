"""The `repeat` command."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import takewhile
from typing import Annotated, Any

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.record import Record
from overread.domain.wording import count, join
from overread.operations.building import build_request
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation
from overread.operations.repeating.comparing import Disagreement, disagreements, figures_of
from overread.operations.repeating.recipes import RECIPES, Json, Recipe
from overread.operations.reports import ReportOptions
from overread.store.files import draft_of
from overread.store.history import subjects_of
from overread.store.workspace import DATABASE_NAME, Workspace

_OUTPUTS = {"report", "out", "png", "csv", *ReportOptions.model_fields}
_FEEDS = {
    "the stored results": {f"results {at}" for at in ("import", "sync", "exams", "score", "undo")},
    "the stored labels": {"labels add", "review answer", "review import"},
    "the inclusion rules": {"data rules"},
}
_KEPT, _PRINTED = 200, 12


class Repeat(Request):
    run: Annotated[str, Argument("RUN", positional=True)] = Field(
        description=f"a run of {', '.join(RECIPES)}"
    )


class Repeated(Record):
    run: str
    """The one that was repeated."""
    operation: str
    agrees: bool
    headline: str
    compared: int
    differing: int
    differences: tuple[Disagreement, ...]
    """The first of them."""
    changed_inputs: tuple[str, ...]
    changed_versions: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        yield f"{self.headline}."
        if self.changed_inputs:
            yield f"Changed since the run: {join(list(self.changed_inputs))}."
        if self.changed_versions:
            yield f"Other versions: {'; '.join(self.changed_versions)}."
        for at in self.differences[:_PRINTED]:
            was, now = (_shown(figure) for figure in (at.stored, at.repeated))
            yield f"  {at.figure}: was {was}, now {now}"


@operation("repeat", recorded=True)
def repeat(context: Context, request: Repeat) -> Repeated:
    """Do a run again from its record, with no cached score, and say whether the figures agree."""
    runs = context.workspace.runs
    kind = next((run.operation for run in runs.all() if run.id == request.run), None)
    if kind is None:
        raise InputError(f"There is no run '{request.run}'. `overread history` lists them.")
    if kind not in RECIPES:
        raise InputError(f"A run of '{kind}' has no figures to repeat. {join(list(RECIPES))} do.")
    recipe, command = RECIPES[kind], context.engine.commands[kind]
    stored, asked = runs.result_json(request.run, kind), runs.request(request.run)
    pinned = recipe.pinned(stored)
    if kind == "monitor" and asked["as_of"]:
        pinned = {}
    arguments = {name: value for name, value in asked.items() if name not in _OUTPUTS} | pinned
    with _scratch_copy(context) as scratch:
        engine = replace(context.engine, workspace=scratch)
        again = engine.execute(
            command, build_request(command, arguments), context.job, approved=True
        )
    found = _compared(request.run, kind, recipe, stored, again.model_dump(mode="json"))
    if found.agrees:
        return found
    later = _fed_since(context.workspace, request.run, subjects_of(asked))
    return found.model_copy(update={"changed_inputs": (*found.changed_inputs, *later)})


def _fed_since(workspace: Workspace, run: str, subjects: tuple[str, ...]) -> list[str]:
    """Changes that a result's own record of its inputs would not show."""
    later = takewhile(lambda deed: deed.run != run, workspace.history.deeds())
    actions = {deed.action for deed in later if set(subjects) & set(deed.subjects)}
    return [title for title, feeding in _FEEDS.items() if actions & feeding]


@contextmanager
def _scratch_copy(context: Context) -> Iterator[Workspace]:
    """So that a repeat adds no model, alert or test to the record, and finds no cache."""
    workspace = context.workspace
    context.job.report("Copying the workspace")
    with draft_of(workspace.folder / "repeat") as folder:
        (folder / "blobs").mkdir(parents=True)
        workspace.database.copy_to(folder / DATABASE_NAME)
        for name in workspace.blobs.all():
            try:
                os.link(workspace.blobs.path(name), folder / "blobs" / name)
            except OSError:
                shutil.copyfile(workspace.blobs.path(name), folder / "blobs" / name)
        with closing(Workspace(folder)) as scratch:
            yield scratch


def _compared(run: str, kind: str, recipe: Recipe, stored: Json, again: Json) -> Repeated:
    before, after = (
        dict(figures_of({name: result[name] for name in recipe.figures}))
        for result in (stored, again)
    )
    differing, total = disagreements(before, after), len(before | after)
    if not total:
        raise InputError(f"Run {run} has no figures, so there is nothing to compare.")
    headline = f"All {count(total, 'figure')} of run {run} agree"
    if differing:
        headline = f"{len(differing):,} of the {count(total, 'figure')} of run {run} DIFFER"
    old, new = map(_versions, (stored, again))
    return Repeated(
        run=run,
        operation=kind,
        agrees=not differing,
        headline=headline,
        compared=total,
        differing=len(differing),
        differences=tuple(differing[:_KEPT]),
        changed_inputs=tuple(
            title for title, path in recipe.inputs.items() if _at(stored, path) != _at(again, path)
        ),
        changed_versions=tuple(
            f"{name} {at}, now {new.get(name)}" for name, at in old.items() if new.get(name) != at
        ),
    )


def _at(result: Json, path: str) -> Any:
    part: Any = result
    for name in path.split("."):
        part = (part or {}).get(name)
    return part


def _versions(result: Json) -> Json:
    own = {"overread": result["overread_version"]} if "overread_version" in result else {}
    return _at(result, "provenance.versions") or result.get("versions") or own


def _shown(figure: object) -> str:
    return (
        "missing"
        if figure is None
        else f"{figure:.6g}"
        if isinstance(figure, float)
        else str(figure)
    )
