"""The model, the label and the image that a request names."""

from dataclasses import replace
from pathlib import Path

from overread.domain.cases import Case
from overread.domain.errors import InputError
from overread.domain.tools import ModelVersion
from overread.domain.wording import count
from overread.operations.selection import Selection, select
from overread.store.workspace import Workspace
from overread_models.card import ModelCard, name_key


def explainable(workspace: Workspace, name: str) -> ModelVersion:
    model = workspace.tools.get(name)
    if model.card.input.depth:
        raise InputError(
            f"'{model.name}' is a 3-D network, and Overread explains only 2-D ones. It can still "
            "be audited."
        )
    return model


def finding_named(card: ModelCard, label: str | None) -> tuple[str, bool]:
    """The finding, and whether the label names its absence, as a binary model's other one does."""
    if label is None:
        if card.findings[1:]:
            raise InputError(f"Give --label, one of: {', '.join(card.findings)}.")
        return card.findings[0], False
    named = next((at for at in card.labels if name_key(at) == name_key(label)), None)
    if named is None:
        raise InputError(f"The model has no label '{label}'. It has: {', '.join(card.labels)}.")
    return (named, False) if named in card.findings else (card.findings[0], True)


def one_case(workspace: Workspace, data: str, split: str | None, name: str) -> Selection:
    """By its file, whole or without folders, by its path, or by its pseudonym."""
    selection = select(workspace, data, split)
    cases, given = selection.all_cases, name.replace("\\", "/").removeprefix("./")
    found = [at for at, case in enumerate(cases) if case.file == given] or [
        at for at, case in enumerate(cases) if answers_to(case, selection.dataset.folder, given)
    ]
    if len(found) != 1:
        problem = f"{len(found):,} images" if found else "no image"
        raise InputError(
            f"'{data}' has {problem} called '{name}'. Give its file as `overread score` lists it, "
            f"such as {cases[0].file}."
        )
    if found[0] not in selection.positions:
        rule = next((at.reason for at in selection.excluded if at.file == cases[found[0]].file), "")
        raise InputError(
            f"The inclusion rules leave that image out: {rule}. Change them to explain it."
            if rule
            else f"That image is not in the split '{split}'. Leave --split out."
        )
    return replace(selection, positions=found, excluded=())


def slice_index(case: Case, number: int) -> int | None:
    if number > case.image.slices:
        raise InputError(f"That image has {count(case.image.slices, 'slice')}. Correct --slice.")
    return number - 1 if case.image.slices > 1 else None


def answers_to(case: Case, folder: Path, name: str) -> bool:
    files = [part.file for part in case.image.parts_of(case.file)]
    by_file = any(
        at == name or at.endswith(f"/{name}") or folder / at == Path(name) for at in files
    )
    return by_file or name in (case.pseudonym, case.image.sha256[:8])
