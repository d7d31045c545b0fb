from typing import Annotated

from pydantic import Field

from overread.domain.explanation import Direction, GeneratorName
from overread.operations.fields import Argument, DataName, DeviceChoice, ModelName, Split, UserPath
from overread.operations.operation import Request
from overread.operations.reports import ReportOptions

CaseName = Annotated[
    str, Argument("FILE"), Field(description="an image, by its file in the data set")
]
SliceNumber = Annotated[
    int | None, Argument("N"), Field(ge=1, description="of a volume, counted from 1")
]
SegmenterName = Annotated[
    str | None,
    Argument("NAME"),
    Field(description="what outlines the anatomy, or 'none' (default: one for the modality)"),
]
RunId = Annotated[str, Argument("RUN", positional=True), Field(description="an explanation's id")]


class AboutImages(Request):
    model: ModelName
    data: DataName
    slice: SliceNumber = None
    segmenter: SegmenterName = None
    device: DeviceChoice = None


class Explain(ReportOptions, AboutImages):
    label: Annotated[str | None, Argument("L")] = Field(
        None, description="the finding; 'normal' or the like edits images that are called so"
    )
    out: Annotated[UserPath | None, Argument("DIR")] = Field(
        None, description="write the images here, as PNG files at the model's input size"
    )
    case: Annotated[str | None, Argument("FILE")] = Field(
        None, description="one image, whose call is changed whichever it is"
    )
    split: Split = None
    limit: Annotated[int | None, Argument("N")] = Field(
        None, ge=1, description="explain a sample of this many images (default: all)"
    )
    unmarked: bool = Field(False, description="leave SYNTHETIC out of the pixels, to measure them")
    direction: Direction | None = Field(
        None, description="remove the finding from flagged images (default), or add it to others"
    )
    region: Annotated[str | None, Argument("R")] = Field(
        None,
        description="hold edits to 'anatomy', a part such as 'right lower zone', 'salient' or "
        "'whole' (default: the anatomy where it is found, or else what is salient)",
    )
    box: Annotated[str | None, Argument("X,Y,W,H")] = Field(
        None, description="with --case, hold the edit to this box, in the image's pixels"
    )
    snap: bool = Field(False, description="and only to what stands out in the box")
    candidates: Annotated[int, Argument("N")] = Field(
        5, ge=1, le=12, description="how many edits to make and test for each image (default: 5)"
    )
    generator: GeneratorName | None = Field(None, description="use only this one")
    second_model: Annotated[str | None, Argument("M2")] = Field(
        None, description="ask this model too about each edit; it has no say in the choice"
    )
    learn_from: Annotated[str | None, Argument("D2")] = Field(
        None, description="the data set on whose training images the generators draw"
    )
    prior_steps: Annotated[int, Argument("N")] = Field(
        1500, ge=20, le=1_000_000, description="how long the prior is fitted (default: 1500)"
    )
    editor: Annotated[UserPath | None, Argument("DIR")] = Field(
        None, description="also edit with the diffusers pipeline in this folder"
    )
    prompt: Annotated[str | None, Argument("TEXT")] = Field(
        None, description="what the editor is to draw (default: the finding, or its absence)"
    )
    label_column: Annotated[str | None, Argument("COLUMN")] = Field(
        None, description="read the labels from this column"
    )
    report: Annotated[UserPath | None, Argument("X.pdf")] = Field(
        None, description="also write a signed PDF"
    )


class ShowExplanation(Request):
    run: RunId
    out: Annotated[UserPath | None, Argument("DIR")] = Field(
        None, description="write its images here"
    )
    unmarked: bool = Field(False, description="leave SYNTHETIC out of the pixels, to measure them")
