"""All that an explanation settles before a worker starts on it."""

from dataclasses import dataclass, replace
from importlib.util import find_spec

from overread.domain.boxes import Box
from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.explanation import Direction, Examples, GeneratorName
from overread.domain.segmenters import Segmenter
from overread.domain.tools import ModelVersion
from overread.domain.wording import label_text
from overread.jobs.explain_orders import Example, ExplainCases, RegionChoice, TextEdit
from overread.operations.candidates.standing import repair_summaries
from overread.operations.explaining.choosing import Chooser
from overread.operations.explaining.requests import Explain
from overread.operations.explaining.segmenters import segmenter_for
from overread.operations.explaining.subject import explainable, finding_named, one_case, slice_index
from overread.operations.operation import Context
from overread.operations.selection import select
from overread_models.card import name_key


@dataclass(frozen=True)
class Setup:
    order: ExplainCases
    examples: Examples
    eligible: int
    scored: int
    unreadable: tuple[Excluded, ...]
    notes: tuple[str, ...]


def set_up(context: Context, request: Explain) -> Setup:
    workspace = context.workspace
    model = explainable(workspace, request.model)
    label, names_absence = finding_named(model.card, request.label)
    segmenter = segmenter_for(request.segmenter, model.card.modality)
    region, second = _region(request, segmenter), _second(context, request, model, label)
    chooser = Chooser(context, model, label, request.label_column, request.device)
    direction: Direction = request.direction or "remove"
    if names_absence:
        direction = "add" if direction == "remove" else "remove"
    _check_editor(request)
    if request.case:
        selection = one_case(workspace, request.data, request.split, request.case)
        found, _ = chooser.scored(selection)
        if request.slice:
            found = [replace(found[0], slice=slice_index(selection.cases[0], request.slice))]
        direction = _direction_of(found[0], direction if request.direction else None)
        scored, unreadable = 1, list[Excluded]()
    else:
        selection = select(workspace, request.data, request.split)
        flagged = direction == "remove"
        found, scored, unreadable = chooser.with_call(selection, request.limit, flagged=flagged)
        if not found:
            raise InputError(
                f"The model flags {label_text(label)} on {'none' if flagged else 'all'} of these "
                f"{scored:,} images, so there is nothing to {direction}. Give --direction "
                f"{'remove' if request.direction == 'add' else 'add'}."
            )
    site, examples = chooser.site(request.learn_from or request.data, request.prior_steps)
    found, eligible = found[: request.limit], len(found)
    if not site.examples[0].printable:
        found = [replace(each, printable=False) for each in found]
    learnt = {each.source.sha256 for each in site.examples}
    if own := sum(each.source.sha256 in learnt for each in found):
        chooser.notes.add(f"The training images include {own:,} of those that are explained.")
    usual: tuple[GeneratorName, ...] = ("prior", "transplant")
    wanted = f"{'no ' * (direction == 'remove')}{label_text(label)}"
    order = ExplainCases(
        model=model,
        device=request.device or workspace.settings().device,
        label=label,
        direction=direction,
        cases=tuple(found),
        site=site,
        region=region,
        generators=(request.generator,) if request.generator else usual,
        candidates=request.candidates,
        segmenter=segmenter,
        second=second,
        text=TextEdit(request.editor, request.prompt or wanted) if request.editor else None,
    )
    return Setup(order, examples, eligible, scored, tuple(unreadable), tuple(sorted(chooser.notes)))


def why_no_editor() -> str | None:
    if all(map(find_spec, ("diffusers", "transformers"))):
        return None
    return "Text-guided edits need diffusers and transformers, which the `editing` extra installs."


def _check_editor(request: Explain) -> None:
    if request.editor is None:
        if request.generator == "text" or request.prompt:
            raise InputError("Text-guided edits need --editor, the folder of a diffusers pipeline.")
    elif request.generator not in (None, "text"):
        raise InputError("Give --editor or another --generator, not both.")
    elif not (request.editor / "model_index.json").is_file():
        raise InputError(f"{request.editor} has no model_index.json. Give a diffusers folder.")
    elif why := why_no_editor():
        raise InputError(why)


def _direction_of(case: Example, asked: Direction | None) -> Direction:
    own: Direction = "remove" if case.flagged else "add"
    if asked not in (None, own):
        call = "flags" if case.flagged else "does not flag"
        raise InputError(f"The model already {call} that image. Leave --direction out.")
    return own


def _region(request: Explain, segmenter: Segmenter | None) -> RegionChoice:
    if request.slice and not request.case:
        raise InputError("--slice goes with --case.")
    if request.snap and not request.box:
        raise InputError("--snap goes with --box.")
    if request.box:
        if request.region or not request.case:
            raise InputError("--box goes with --case, and without --region.")
        return RegionChoice("drawn", box=Box.parse(request.box), snap=request.snap)
    if request.region is None:
        return RegionChoice()
    wanted = name_key(request.region)
    if wanted in ("salient", "whole"):
        return RegionChoice("salient" if wanted == "salient" else "whole")
    if segmenter is None:
        raise InputError(
            f"No segmenter outlines these images, so there is no region '{request.region}'. Give "
            "salient or whole, or add one with `overread segmenter add`."
        )
    card = segmenter.card
    whole = RegionChoice("anatomy")
    if wanted in ("anatomy", name_key(card.anatomy), name_key(card.anatomy.removeprefix("the "))):
        return whole
    if part := next((at for at in card.parts if name_key(at) == wanted), None):
        return replace(whole, part=part)
    known = ", ".join(("anatomy", "salient", "whole", *card.parts))
    raise InputError(f"There is no region '{request.region}'. Choose from: {known}.")


def _second(
    context: Context, request: Explain, model: ModelVersion, label: str
) -> tuple[ModelVersion, str] | None:
    if request.second_model is None:
        return None
    second = explainable(context.workspace, request.second_model)
    kin = [{at.tool, at.candidate} for at in repair_summaries(context.workspace)]
    if second.sha256 == model.sha256 or {second.name, model.name} in (*kin, {model.name}):
        raise InputError(
            f"'{second.name}' has the same weights, or is a version or a repair of this model, so "
            "it can confirm nothing. Choose one that was trained apart."
        )
    own = next((at for at in second.card.findings if name_key(at) == name_key(label)), None)
    if own is None:
        raise InputError(f"'{second.name}' does not flag {label_text(label)}. Choose another.")
    if not context.workspace.blobs.is_whole(second.sha256):
        raise InputError(f"The workspace's copy of '{second.name}' is damaged. Add it again.")
    for key in ("resize", "intensity", "window"):
        if getattr(second.card.input, key) != getattr(model.card.input, key):
            raise InputError(
                f"'{second.name}' has another `{key}` on its card, so it cannot be given this "
                "model's images. Choose one that prepares images alike."
            )
    return second, own
