"""What a reader must know about one audit's inputs before relying on its figures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from overread.domain import catalogue
from overread.domain.audit_run import AuditedData
from overread.domain.cases import IRREGULARITY_WORDS, Case
from overread.domain.plan import AuditPlan
from overread.domain.pooling import pooling_text
from overread.domain.scores import Reference
from overread.domain.wording import count, images_and_volumes, join
from overread.imaging.faults import NOT_A_VOLUME, NOT_HOUNSFIELD
from overread_models.card import Modality, ModelCard

DICOM_MODALITIES: dict[Modality, set[str]] = {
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
        return f"{number:,} of {count(data.images, 'image')}"

    def studies(number: int) -> str:
        return f"{number:,} of {count(data.cases, 'study')}"

    if data.unreadable:
        yield from _left_out(data)
    if data.excluded:
        excluded = count(data.excluded, "image")
        yield f"The inclusion rules ({data.inclusion.text}) leave out {excluded}."
    yield from _pooling(card, data, cases)
    if data.files_refused:
        yield f"Refused at import as damaged or unusable: {count(data.files_refused, 'file')}."
    if reference is None:
        yield from _without_labels(plan, data)
    else:
        yield from reference.notes
        if unlabelled := data.cases - data.labelled:
            yield f"No label for {studies(unlabelled)}: they count only toward flag and flip rates."
    if data.without_patient_id:
        yield (
            f"No patient id for {studies(data.without_patient_id)}. Each study or file is taken as "
            "its own patient; if some share one, the intervals are too narrow."
        )
    if data.patients == 1 < data.cases:
        yield "All the images have one patient id, so the intervals are those of a single patient."
    counted = {(case.file if data.per_image else case.study, case.image.sha256) for case in cases}
    if copies := len(counted) - len({case.image.sha256 for case in cases}):
        yield f"Exact copies of another image, which are counted again: {images(copies)}."
    if training := sum(case.split.casefold() in _TRAINING_SPLITS for case in cases):
        yield (
            f"The training split holds {images(training)}. If the model learned from them, it "
            "looks better than it is."
        )
    if expected := DICOM_MODALITIES.get(card.modality):
        others = [case for case in cases if case.image.modality not in {"", "OT", *expected}]
        if others:
            yield f"Another modality than the card's ({card.modality}) in {images(len(others))}."
    scaled = sum(case.image.scaling == "data_range" for case in cases)
    if card.input.intensity == "display" and scaled:
        unlike = "the rest" if scaled < data.images else "those that the model learned from"
        yield (
            f"No window is stated for {images(scaled)}, so they are scaled from darkest to "
            f"brightest, and may look unlike {unlike}."
        )


def _left_out(data: AuditedData) -> Iterator[str]:
    unfit = sum(each.reason == NOT_HOUNSFIELD for each in data.unreadable)
    if unfit:
        yield f"Left out as not in Hounsfield units, which the card asks for: {unfit:,}."
    if flat := sum(each.reason == NOT_A_VOLUME for each in data.unreadable):
        yield f"Left out as single images, which a 3-D network cannot take: {flat:,}."
    if gone := len(data.unreadable) - unfit - flat:
        yield (
            "Left out as changed, gone or unreadable, or of the same study as such an image: "
            f"{gone:,}."
        )


def _pooling(card: ModelCard, data: AuditedData, cases: Sequence[Case]) -> Iterator[str]:
    pooled = data.cases < data.images
    if rule := pooling_text(card, volumes=bool(data.volumes), studies=pooled):
        held = images_and_volumes(data.images, data.volumes)
        yield f"The model scored {held}, which count as {count(data.cases, 'study')}. {rule}"
    views = defaultdict(set)
    for case in cases:
        views[case.study].add(case.image.view.upper())
    if data.per_image and len(views) < data.images:
        yield f"As asked, each image counts as a study. They are from {count(len(views), 'study')}."
    elif mixed := sum(len(each - {""}) > 1 for each in views.values()):
        yield (
            f"Different views are pooled in {count(mixed, 'study')}. If the model is meant for "
            "only some of them, set the inclusion rules."
        )
    for kind, words in IRREGULARITY_WORDS.items():
        if number := sum(kind in case.image.irregularities for case in cases):
            told = words.removesuffix(" (not resampled)") if card.input.depth else words
            yield f"Volumes with {told}: {number:,}."


def _without_labels(plan: AuditPlan, data: AuditedData) -> Iterator[str]:
    infos = [catalogue.metric(choice.name) for choice in plan.metrics]
    lost = [info.title for info in infos if info.needs_labels]
    yield (
        f"Labels: {data.label_source}. Missed cases and false flags cannot be counted"
        + (f", nor can {join(lost)} be measured." if lost else ".")
    )
