"""What to repair, from what, and how."""

from typing import Annotated

from pydantic import Field

from overread.domain.decline import ChosenBy
from overread.domain.gate import GateCriteria
from overread.domain.repair import Remedy
from overread.domain.training import Anchor
from overread.operations.fields import Argument, NewName, UserPath
from overread.operations.learning.options import LearningOptions
from overread.operations.reports import ReportOptions
from overread.operations.tools.fields import IsoDate

_USUAL = GateCriteria()
FOR_A_TOOL = (
    "labels",
    "chosen_by",
    "finding",
    "from_decline",
    "since",
    "tool_version",
    "scanner",
    "lasting_change",
)


class RunRepair(ReportOptions, LearningOptions):
    model: str | None = Field(None, description="a model in the workspace")
    tool: str | None = Field(
        None, description="in place of a model, a tool that is known by its results and labels"
    )
    data: str | None = Field(None, description="labelled cases of the kind it was made for")
    split: Annotated[str | None, Argument("NAME")] = Field(
        None, description="test on this split alone (default: on each but train and val)"
    )
    name: NewName = Field(description="the name to keep the candidate under")
    from_audit: Annotated[str | None, Argument("RUN")] = Field(
        None, description="mend what this audit found (default, with no new data: audit on val)"
    )
    new_data: Annotated[str | None, Argument("DATA")] = Field(
        None, description="labelled cases of the kind on which it has declined"
    )
    new_cases: int | None = Field(
        None, ge=10, description="fit and select on at most this many of the new studies"
    )
    remedy: Annotated[tuple[Remedy, ...], Argument("NAME")] = Field(
        (), description="try only this: threshold, recalibration, batch_norm or fine_tuning"
    )
    allow_shift: Annotated[tuple[str, ...], Argument("NAME")] = Field(
        (), description="let the policy hold this shift, though it changes clinical meaning"
    )
    anchor: Anchor | None = Field(None, description="how weights are held to the original's")
    anchor_strength: float | None = Field(None, gt=0, description="larger holds them closer")
    replay: float | None = Field(
        None, ge=0, lt=1, description="with new data, the share of old cases in each batch"
    )
    no_imitation: bool = Field(
        False, description="replay old cases as they are, never shifted to look like the new"
    )
    labels: Annotated[UserPath | None, Argument("TABLE")] = Field(
        None, description="for a tool: first store these labels, as `labels add` does"
    )
    chosen_by: ChosenBy | None = Field(
        None, description="for a tool: how its labelled studies were chosen, as in `labels add`"
    )
    finding: str | None = Field(
        None, description="for a tool: only this finding (default: those that declined, or all)"
    )
    from_decline: Annotated[str | None, Argument("RUN")] = Field(
        None, description="for a tool: mend this decline (default: the latest confirmed one)"
    )
    since: Annotated[IsoDate | None, Argument("YYYY-MM-DD")] = Field(
        None, description="for a tool: the new studies are those from this day on"
    )
    tool_version: Annotated[str | None, Argument("VERSION")] = Field(
        None, description="for a tool: the version to repair (default: the newest in the period)"
    )
    scanner: Annotated[str | None, Argument("NAME")] = Field(
        None, description="for a tool: propose a setting for this scanner alone"
    )
    lasting_change: bool = Field(
        False,
        description="for a tool: studies like the old ones no longer arrive, so a loss on them "
        "is shown but does not reject the proposal",
    )
    most_forgetting: float = Field(
        _USUAL.most_forgetting,
        ge=0,
        lt=1,
        description="the largest fall on the old cases that passes (default: 0.02, two points)",
    )
    margin: float = Field(
        _USUAL.margin, gt=0, lt=1, description="a fall that must be ruled out (default: 0.05)"
    )
    full_audit: bool = Field(
        False, description="audit again at every level and on every test study, however long"
    )
    report: Annotated[UserPath | None, Argument("X.pdf")] = Field(
        None, description="also write the signed change record"
    )

    @property
    def criteria(self) -> GateCriteria:
        return GateCriteria(most_forgetting=self.most_forgetting, margin=self.margin)

    def needs_approval(self) -> str:
        return "training a candidate" + (" and signing its record" if self.report else "")
