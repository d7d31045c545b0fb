"""The cases of a data set that can be learnt from or tested on: whole, labelled studies."""

from dataclasses import replace

from overread.domain.errors import InputError
from overread.domain.pooling import pool_labels
from overread.domain.scores import UNKNOWN, Reference
from overread.domain.wording import count
from overread.operations.operation import Context
from overread.operations.selection import Selection
from overread.operations.source_checks import undecodable_cases, unfit_cases
from overread.operations.studies import broken_studies, group_studies
from overread_models.card import ModelCard


def usable_cases(
    context: Context, asked: Selection, card: ModelCard, column: str | None, notes: list[str]
) -> tuple[Selection, Reference]:
    """The reference has a row for every case of the data set. What is left out is noted."""
    name = asked.dataset.name
    whole = replace(asked, positions=list(range(len(asked.all_cases))))
    if (reference := whole.reference(card, column)) is None:
        raise no_labels(name)
    notes += reference.notes
    if asked.excluded:
        left_out = count(len(asked.excluded), "image")
        notes.append(f"The inclusion rules of '{name}' leave out {left_out}.")
    truth, cases, unlabelled = reference.values.copy(), asked.cases, set()
    for members in group_studies(cases):
        rows = [asked.positions[at] for at in members]
        label = pool_labels(card, truth[rows]) if members[1:] else truth[rows[0]]
        if (label == UNKNOWN).all():
            unlabelled |= {cases[at].file for at in members}
        # As in an audit, the label of a frontal film also stands for the lateral one.
        truth[[row for row in rows if (truth[row] == UNKNOWN).all()]] = label
    if unlabelled:
        notes.append(f"Left out of '{name}': {count(len(unlabelled), 'image')} without a label.")
    if not (labelled := asked.without(unlabelled)).positions:
        raise no_labels(name)
    return _readable(context, labelled, card, notes), replace(reference, values=truth)


def no_labels(data: str) -> InputError:
    return InputError(
        f"'{data}' has no labelled study to learn from. Add the studies again with a label table "
        "(--labels), or with a folder for each class."
    )


def _readable(context: Context, asked: Selection, card: ModelCard, notes: list[str]) -> Selection:
    name, faults = asked.dataset.name, unfit_cases(asked, card, context.job)
    faults |= undecodable_cases(context, asked.dataset.folder, asked.without(set(faults)).cases)
    broken = broken_studies(asked, faults)
    lost = {case.file for case in asked.cases if case.file in faults or case.study in broken}
    if not lost:
        return asked
    reason = next(iter(faults.values()), "another image of its study was refused")
    if len(lost) == len(asked.positions):
        raise InputError(
            f"No study of '{name}' can be used. Of the first image: {reason}. Check that the "
            "folder is connected and that the images suit the model, or add the studies anew."
        )
    notes.append(
        f"Left out of '{name}': {count(len(lost), 'image')} that cannot be used, or whose study "
        f"is not whole. Of the first: {reason}."
    )
    return asked.without(lost)
