from collections.abc import Generator, Iterator
from dataclasses import replace

import torch

from overread.domain.errors import InputError
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.explain.explainer import Explainer, NotTried
from overread.explain.filters import resized
from overread.explain.judge import Judge
from overread.explain.library import Library
from overread.explain.pixels import as_tensor
from overread.explain.prior import Prior
from overread.explain.reading import Looker
from overread.explain.regions import NoAnatomy
from overread.explain.text_edits import TextEditor
from overread.imaging.faults import ImageFault
from overread.imaging.read import Reader
from overread.inference.devices import choose_device
from overread.inference.scorer import open_scorer
from overread.jobs.explain_orders import ExplainCases, Explained, PriorFitted, Setting
from overread.jobs.image_orders import Unreadable
from overread.jobs.job import Progress

_CASES_WORTH_COMPILING = 4


def open_judge(model: ModelVersion, device: Device, *, compiled: bool = False) -> Judge:
    quick = open_scorer(model.weights, model.card, device, accelerate=True) if compiled else None
    return Judge(model.card, open_scorer(model.weights, model.card, device), quick)


def explain_cases(
    order: ExplainCases,
) -> Iterator[Explained | Unreadable | PriorFitted | Setting | Progress]:
    yield Progress("Loading the model")
    device, notes = choose_device(order.device), list[str]()
    if device.type == "mps":
        device = torch.device("cpu")
        notes.append("Edits were made on the processor, as Apple's GPU lacks a step of theirs.")
    many = len(order.cases) >= _CASES_WORTH_COMPILING
    judge = open_judge(order.model, order.device, compiled=many)
    second = open_judge(order.second[0], order.device) if order.second else None
    editor = TextEditor(order.text, device) if order.text else None
    with Reader() as reader:
        looker = Looker(reader, judge.card.input, order.segmenter)
        library = Library(order.site, looker, device)
        yield from library.read()
        prior = yield from _prior(order, judge, library, notes)
        yield from library.describe(order.model, open_judge(order.model, order.device))
        explainer = Explainer(order, judge, looker, library, prior, editor, device)
        for done, shown in enumerate(order.cases):
            progress = Progress("Explaining", done / len(order.cases))
            try:
                explained = yield from _with_progress(explainer.explain(shown), progress)
            except (ImageFault, NoAnatomy, NotTried) as fault:
                yield Unreadable(shown.source.sha256, str(fault))
            else:
                yield _confirmed(explained, second, order) if second else explained
    yield Setting(judge.plain.device_name, tuple(notes))


def _prior(
    order: ExplainCases, judge: Judge, library: Library, notes: list[str]
) -> Generator[Progress | PriorFitted, None, Prior | None]:
    if "prior" not in order.generators:
        return None
    why = "this model's file gives no gradients"
    if judge.has_gradients:
        why = "there are too few images to fit it to"
        if fitted := (yield from library.fitted_prior()):
            yield fitted[1]
            return fitted[0]
    if order.generators == ("prior",):
        raise InputError(f"The prior cannot be used, as {why}. Leave --generator out.")
    notes.append(f"The prior was not used, as {why}.")
    return None


def _with_progress(
    steps: Generator[None, None, Explained], progress: Progress
) -> Generator[Progress, None, Explained]:
    while True:
        yield progress
        try:
            next(steps)
        except StopIteration as end:
            explained: Explained = end.value
            return explained


def _confirmed(explained: Explained, second: Judge, order: ExplainCases) -> Explained:
    """Only after the selection, in which the second model must have no say."""
    assert order.second
    case, pictures = explained.case, explained.pictures
    images = torch.cat([as_tensor(at) for at in (pictures.original, *pictures.candidates)])
    scores = second.scores(resized(images, second.card.input.size))
    flipped = (second.flagged(scores, order.second[1]) == (order.direction == "add")).tolist()
    edits = [
        edit.model_copy(update={"flips_second": None if flipped[0] else own})
        for edit, own in zip(case.candidates, flipped[1:], strict=True)
    ]
    return replace(explained, case=case.model_copy(update={"candidates": tuple(edits)}))
