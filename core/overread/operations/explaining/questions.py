"""Questions about one image, answered from the model's findings and drafted by a vision model."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.image_answers import answer_from, labels_in
from overread.domain.record import Record
from overread.jobs.vision_orders import DraftAnswer
from overread.operations.explaining.locating import AboutOneImage, Findings, findings_in
from overread.operations.explaining.subject import explainable, one_case
from overread.operations.explaining.vision import drafted, vision_status
from overread.operations.fields import Argument
from overread.operations.operation import Context, operation

_DESCRIBE = "Describe this medical image in two or three sentences."


class AskAbout(AboutOneImage):
    text: Annotated[str, Argument("TEXT", positional=True)] = Field(
        "", max_length=1000, description="the question (default: describe the image)"
    )
    no_draft: bool = Field(False, description="do not ask the vision model, if there is one")


class Draft(Record):
    """Nothing checks it, so it is never mixed with the answer, stored or signed."""

    text: str
    by: str

    def __str__(self) -> str:
        return f"Unchecked draft by {self.by}, which may invent or miss findings: {self.text}"


class Answered(Findings):
    answer: str
    answered_by: Literal["findings"]
    draft: Draft | None
    why_no_draft: str | None

    def lines(self) -> Iterator[str]:
        yield self.answer
        yield str(self.draft or f"There is no draft. {self.why_no_draft}")
        yield from (f"Note: {note}" for note in self.notes)


@operation("question")
def ask_about(context: Context, request: AskAbout) -> Answered:
    """Answer a question about an image, from what a model flags in it."""
    card = explainable(context.workspace, request.model).card
    found = findings_in(context, request, labels_in(request.text, card.findings))
    answer = answer_from(request.text, found.findings)
    if found.slice is not None:
        answer = f"On slice {found.slice + 1}: {answer}"
    try:
        draft, why = _draft(context, request, found.slice), None
    except InputError as cause:
        draft, why = None, str(cause)
    return Answered(
        **dict(found), answer=answer, answered_by="findings", draft=draft, why_no_draft=why
    )


def _draft(context: Context, request: AskAbout, slice_index: int | None) -> Draft:
    """The vision model is not told the findings, so that it cannot merely agree with them."""
    status = vision_status()
    if why := ("It was not asked for." if request.no_draft else status.unavailable):
        raise InputError(why)
    selection = one_case(context.workspace, request.data, None, request.case)
    source = selection.cases[0].source(selection.dataset.folder)
    order = DraftAnswer(*status.files, request.text.strip() or _DESCRIBE, source, slice_index)
    if not (text := drafted(context, order)):
        raise InputError("The vision model said nothing.")
    return Draft(text=text, by=order.gguf.stem)
