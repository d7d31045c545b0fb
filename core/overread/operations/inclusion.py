"""Showing and changing a data set's inclusion rules."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field, ValidationError

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.exclusions import excluded_by
from overread.domain.inclusion import Inclusion, SecondaryCaptures, Unstated
from overread.domain.record import Record
from overread.domain.wording import count
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation


class ChangeRules(Request):
    name: Annotated[str, Argument("NAME", positional=True)]
    reset: bool = Field(False, description="start again from the default rules")
    modality: Annotated[tuple[str, ...], Argument("CODE")] = Field(
        (), description="include only these, such as CR,DX; 'any' for all"
    )
    view: Annotated[tuple[str, ...], Argument("CODE")] = Field(
        (), description="include only these, such as PA,AP or AXIAL; 'any' for all"
    )
    min_age: Annotated[float | None, Argument("YEARS")] = Field(None, ge=0)
    below_age: Annotated[float | None, Argument("YEARS")] = Field(None, gt=0)
    secondary_captures: SecondaryCaptures | None = Field(
        None, description="if_alone, the default, uses them only where a study has nothing else"
    )
    unstated: Unstated | None = Field(
        None, description="images that do not state what a rule asks about (default: exclude)"
    )


class Rules(Record):
    name: str
    inclusion: Inclusion
    included: int
    excluded: tuple[Excluded, ...]

    def lines(self) -> Iterator[str]:
        yield f"Included in '{self.name}': {self.inclusion.text}."
        yield f"{count(self.included, 'image')} included, {len(self.excluded):,} left out."
        for reason, number in Counter(each.reason for each in self.excluded).most_common():
            yield f"  {number:,}: {reason}"


@operation("data rules", recorded=True)
def change_rules(context: Context, request: ChangeRules) -> Rules:
    """Show or change which of a data set's images are scored and audited."""
    datasets = context.workspace.datasets
    dataset, cases = datasets.get(request.name), datasets.cases(request.name)
    asked = request.model_dump(exclude={"name", "reset", "modality", "view"})
    asked |= {"modalities": request.modality, "views": request.view}
    changes = {name: value for name, value in asked.items() if value not in (None, ())}
    try:
        rules = Inclusion(**({} if request.reset else dict(dataset.inclusion)) | changes)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"These rules cannot be used: {cause}.") from error
    excluded = tuple(excluded_by(rules, cases))
    if len(excluded) == len(cases):
        raise InputError(
            f"These rules ({rules.text}) would leave out every image of '{dataset.name}', the "
            f"first because {excluded[0].reason}. They were not changed."
        )
    datasets.update(dataset.model_copy(update={"inclusion": rules, "excluded": len(excluded)}))
    return Rules(
        name=dataset.name, inclusion=rules, included=len(cases) - len(excluded), excluded=excluded
    )
