"""Questions about one image, answered from the model's findings."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from overread.domain.image_answers import answer_from, labels_in
from overread.operations.explaining.locating import AboutOneImage, Findings, findings_in
from overread.operations.explaining.subject import explainable
from overread.operations.fields import Argument
from overread.operations.operation import Context, operation


class AskAbout(AboutOneImage):
    text: Annotated[str, Argument("TEXT", positional=True)] = Field(
        "", max_length=1000, description="the question (default: describe the image)"
    )


class Answered(Findings):
    answer: str
    answered_by: Literal["findings"]

    def lines(self) -> Iterator[str]:
        yield self.answer
        yield from (f"Note: {note}" for note in self.notes)


@operation("question")
def ask_about(context: Context, request: AskAbout) -> Answered:
    """Answer a question about an image, from what a model flags in it."""
    card = explainable(context.workspace, request.model).card
    found = findings_in(context, request, labels_in(request.text, card.findings))
    answer = answer_from(request.text, found.findings)
    if found.slice is not None:
        answer = f"On slice {found.slice + 1}: {answer}"
    return Answered(**dict(found), answer=answer, answered_by="findings")
