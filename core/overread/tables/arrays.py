"""Labels that came in an .npz file. They have no names, so they follow the card's order."""

from collections.abc import Mapping, Sequence

import numpy as np

from overread.domain.cases import Case, Dataset, ImageFacts, LabelSource
from overread.domain.errors import InputError
from overread.domain.scores import UNKNOWN, Reference
from overread.domain.wording import count
from overread.tables.labelling import Labelling, label_from_folders
from overread_models.card import ModelCard


def label_from_arrays(
    images: Mapping[str, ImageFacts], given: Mapping[str, dict[str, str]]
) -> Labelling:
    cases = []
    for case in label_from_folders(images).cases:
        cells = dict(given.get(case.file, {}))
        cases.append(case.model_copy(update={"split": cells.pop("split", ""), "cells": cells}))
    layouts = {tuple(case.cells) for case in cases} - {()}
    if len(layouts) > 1:
        raise InputError("These arrays have different kinds of label. Add one .npz file at a time.")
    columns = next(iter(layouts), ())
    files = {images[name].parts[0].file for name in given}
    warning = f"The labels of {len(files)} .npz files are taken to mean the same."
    source: LabelSource = "arrays" if columns else "none"
    return Labelling(cases, source, columns, columns, warnings=[warning] * (len(files) > 1))


def reference_by_position(card: ModelCard, dataset: Dataset, cases: Sequence[Case]) -> Reference:
    columns = dataset.label_columns
    given = np.array([[int(case.cells.get(at, UNKNOWN)) for at in columns] for case in cases])
    given[given < 0] = UNKNOWN
    positions = [card.labels.index(name) for name in card.findings]
    source = "the array of labels, read in the order of the card's labels"
    exclusive = card.task == "multilabel" or (given == 1).sum(axis=1).max() <= 1
    if len(columns) == len(card.labels) and given.max() <= 1 and exclusive:
        return Reference(given[:, positions].astype(np.int8), source)
    if len(columns) == 1 and card.task != "multilabel" and given.max() < len(card.labels):
        values = np.where(given == UNKNOWN, UNKNOWN, given == positions)
        return Reference(values.astype(np.int8), source)
    holds = f"classes up to {given.max()}" if len(columns) == 1 else count(len(columns), "column")
    holds += "" if exclusive else ", with several classes for one image"
    raise InputError(
        f"The array of labels in '{dataset.name}' has {holds}, which does not fit a {card.task} "
        f"card with {count(len(card.labels), 'label')}. Use another model, or --no-labels."
    )
