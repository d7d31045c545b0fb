"""What a reader must know about one audit's inputs before relying on its figures."""

from collections.abc import Iterator, Sequence

from overread.domain import catalogue
from overread.domain.audit import AuditedData
from overread.domain.cases import Case
from overread.domain.plan import AuditPlan
from overread.domain.scores import Reference
from overread.domain.wording import count, join
from overread_models.card import ModelCard

_DICOM_MODALITIES = {
    "radiograph": {"CR", "DX", "MG", "RG", "DR"},
    "ct": {"CT"},
    "mr": {"MR"},
    "ultrasound": {"US"},
}
_TRAINING_SPLITS = ("train", "training")


def audit_notes(
    card: ModelCard,
    plan: AuditPlan,
    data: AuditedData,
    cases: Sequence[Case],
    reference: Reference | None,
) -> Iterator[str]:
    def images(number: int) -> str:
        return f"{number:,} of {count(data.cases, 'image')}"

    if data.unreadable:
        yield f"Left out as changed or gone since import: {count(len(data.unreadable), 'file')}."
    if data.files_refused:
        yield f"Refused at import as damaged or unusable: {count(data.files_refused, 'file')}."
    if reference is None:
        yield from _without_labels(plan, data)
    else:
        yield from reference.notes
        if unlabelled := data.cases - data.labelled:
            yield f"No label for {images(unlabelled)}: they count only toward flag and flip rates."
    if data.without_patient_id:
        yield (
            f"No patient id for {images(data.without_patient_id)}. Each study or file is taken as "
            "its own patient; if some share one, the intervals are too narrow."
        )
    if data.patients == 1 < data.cases:
        yield "All the images have one patient id, so the intervals are those of a single patient."
    if training := sum(case.split.casefold() in _TRAINING_SPLITS for case in cases):
        yield (
            f"The training split holds {images(training)}. If the model learned from them, it "
            "looks better than it is."
        )
    if expected := _DICOM_MODALITIES.get(card.modality):
        others = [case for case in cases if case.image.modality not in {"", "OT", *expected}]
        if others:
            yield f"Another modality than the card's ({card.modality}) in {images(len(others))}."
    if 0 < (scaled := sum(case.image.scaling == "data_range" for case in cases)) < data.cases:
        yield (
            f"No window is stated for {images(scaled)}, so they are scaled from darkest to "
            "brightest, and may look unlike the rest."
        )
    idle = [each.name for each in plan.shifts if catalogue.shift(each.name).needs_colour]
    if idle and not any(case.image.colour for case in cases):
        yield f"The images are grey, so {join(idle)} cannot change them."


def _without_labels(plan: AuditPlan, data: AuditedData) -> Iterator[str]:
    infos = [catalogue.metric(choice.name) for choice in plan.metrics]
    lost = [info.title for info in infos if info.needs_labels]
    yield (
        f"Labels: {data.label_source}. Missed cases and false flags cannot be counted"
        + (f", nor can {join(lost)} be measured." if lost else ".")
    )
