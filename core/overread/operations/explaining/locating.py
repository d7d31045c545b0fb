"""Where a model's findings are in an image, and where the anatomy is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain.boxes import Box
from overread.domain.errors import InputError
from overread.domain.explanation_tables import findings_section
from overread.domain.grounding import GroundedFinding
from overread.domain.plan import CLEAN
from overread.domain.record import Record
from overread.domain.scores import flags
from overread.domain.sections import section_lines
from overread.domain.wording import join, label_text
from overread.jobs.explain_orders import Located, LocateFindings, OutlineImage, Shown
from overread.operations.explaining.choosing import Chooser
from overread.operations.explaining.requests import (
    AboutImages,
    CaseName,
    SegmenterName,
    SliceNumber,
)
from overread.operations.explaining.segmenters import segmenter_for
from overread.operations.explaining.subject import explainable, finding_named, one_case, slice_index
from overread.operations.fields import Argument, DataName, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.score_gathering import gather_scores
from overread.store.files import check_destination, write_whole
from overread_models.card import means_no_finding


class AboutOneImage(AboutImages):
    case: CaseName


class Find(AboutOneImage):
    label: Annotated[tuple[str, ...], Argument("L")] = Field(
        (), description="look for this finding even if it is not flagged"
    )


class Findings(Record):
    file: str
    slice: int | None
    findings: tuple[GroundedFinding, ...]
    notes: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        yield self.file + ("" if self.slice is None else f", slice {self.slice + 1}")
        yield from section_lines(findings_section(self.findings))
        for finding in self.findings:
            yield from (f"{finding.label}, {at.where}: box {at.box}" for at in finding.places)
        yield from (f"Note: {note}" for note in self.notes)


class Segment(Request):
    data: DataName
    case: CaseName
    out: Annotated[UserPath, Argument("X.png")]
    slice: SliceNumber = None
    box: Annotated[str | None, Argument("X,Y,W,H")] = Field(
        None, description="outline what stands out in this box, in the image's pixels"
    )
    segmenter: SegmenterName = Field(None, description="(default: the one for radiographs)")


class Region(Record):
    name: str
    box: Box
    share: float
    """Of the image."""


class Segmented(Record):
    out: Path
    regions: tuple[Region, ...]
    """From the darkest grey in the file to white."""
    made_by: str

    def lines(self) -> Iterator[str]:
        yield from (f"{at.name}: {at.share:.1%} of the image, box {at.box}" for at in self.regions)
        yield f"{self.made_by}\nMask: {self.out}"


@operation("findings")
def find(context: Context, request: Find) -> Findings:
    """Say what a model flags in an image, how strongly, and where."""
    return findings_in(context, request, request.label)


def findings_in(context: Context, request: AboutOneImage, labels: Sequence[str]) -> Findings:
    model = explainable(context.workspace, request.model)
    wanted = tuple(finding_named(model.card, label)[0] for label in labels)
    segmenter = segmenter_for(request.segmenter, model.card.modality)
    selection, notes = one_case(context.workspace, request.data, None, request.case), []
    scores = gather_scores(context, model, selection, [CLEAN], 0, request.device).scores
    calls = zip(model.card.findings, flags(model.card, scores.under(CLEAN))[0], strict=True)
    flagged = [name for name, is_flagged in calls if is_flagged and not means_no_finding(name)]
    leading = (*wanted, *flagged, *model.card.findings)[0]
    (shown,), _ = Chooser(context, model, leading, None, request.device).scored(selection)
    if request.slice:
        shown = replace(shown, slice=slice_index(selection.cases[0], request.slice))
    if shown.slice is not None:
        notes.append(
            f"These are the scores of slice {shown.slice + 1} alone. In the whole volume the model "
            f"flags {join(list(map(label_text, flagged))) or 'nothing'}."
        )
    device = request.device or context.workspace.settings().device
    order = LocateFindings(model, device, (shown,), wanted, segmenter)
    if not isinstance(found := context.workers.ask(order, context.job), Located):
        raise InputError(f"{shown.file} cannot be used: {found.reason}.")
    return Findings(
        file=shown.file, slice=shown.slice, findings=found.findings, notes=(*found.notes, *notes)
    )


@operation("segment")
def segment(context: Context, request: Segment) -> Segmented:
    """Write a mask of an image's anatomy, or of what stands out in a box."""
    check_destination(request.out, ".png")
    selection = one_case(context.workspace, request.data, None, request.case)
    (case,), folder = selection.cases, selection.dataset.folder
    if request.out.resolve() in ((folder / at.file).resolve() for at in selection.all_cases):
        raise InputError(f"{request.out} is an image of the data set. Give another file name.")
    by = Box.parse(request.box) if request.box else segmenter_for(request.segmenter, "radiograph")
    if by is None or (request.box and request.segmenter):
        raise InputError("Give either --box or a segmenter.")
    index = slice_index(case, request.slice or case.image.slices // 2 + 1)
    shown = Shown(case.file, case.source(folder), index, case.patient, True, None)
    outlined = context.workers.ask(OutlineImage(shown, by), context.job)
    write_whole(request.out, outlined.png)
    regions = outlined.regions.items()
    return Segmented(
        out=request.out,
        regions=tuple(Region(name=name, box=box, share=share) for name, (box, share) in regions),
        made_by="Outlined by brightness and colour alone." if isinstance(by, Box) else by.credit,
    )
