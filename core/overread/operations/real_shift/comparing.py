"""Comparing two data sets by their images alone."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain import real_shift_wording as words
from overread.domain.errors import InputError
from overread.domain.real_shift import ComparedData, DataComparison, Difference, Side
from overread.domain.sections import section_lines
from overread.domain.signature import Signer
from overread.domain.version import __version__
from overread.domain.wording import count
from overread.jobs.real_shift_orders import ExplainDifference, Explained
from overread.operations.fields import Argument, DataName, Split, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.real_shift.setting import Setting
from overread.operations.real_shift.stored import COMPARE_DATA, measured_before
from overread.operations.reports import ExportReport, ReportOptions, export_report
from overread.operations.selection import select
from overread.store.workspace import Workspace
from overread_models.card import Modality

TargetSplit = Annotated[
    str | None, Argument("NAME"), Field(description="use only the target's rows with this split")
]


class TwoDataSets(Request):
    data: DataName
    target: Annotated[str, Argument("DATA")] = Field(
        description="the data set of the other site, or of a later time"
    )
    split: Split = None
    target_split: TargetSplit = None
    modality: Modality | None = Field(
        None, description="try the shifts that suit this (default: the model's, or the headers')"
    )
    model: str | None = Field(
        None, description="see the images as this model is given them (default: 224 px, as shown)"
    )
    seed: int = Field(0, ge=0, lt=2**32, description="for the sample and the random shifts")
    report: Annotated[UserPath | None, Argument("X.pdf")] = Field(
        None, description="also write a signed PDF report"
    )

    def setting(self, workspace: Workspace) -> Setting:
        card = workspace.tools.get(self.model).card if self.model else None
        data = select(workspace, self.data, self.split)
        target = select(workspace, self.target, self.target_split)
        return Setting({"data": data, "target": target}, card, self.modality, self.seed)


class CompareData(ReportOptions, TwoDataSets):
    afresh: bool = Field(False, description="measure again, though these images were compared")


class DataCompared(DataComparison):
    report: Path | None = None
    signer: Signer | None = None

    def lines(self) -> Iterator[str]:
        yield f"{self.headline}."
        yield self.summary
        for section in words.sections(self):
            yield from section_lines(section)
        yield ""
        yield from (f"Note: {note}" for note in self.notes)
        if self.shifts:
            yield f"Note: {words.LIMITS[0]}"
        yield f"Run: {self.run}"
        if self.report:
            yield f"Report: {self.report}"


@operation(COMPARE_DATA, recorded=True, asking_approves=True)
def compare_data(context: Context, request: CompareData) -> DataCompared:
    """Name the shifts and levels that best explain how two data sets differ."""
    setting = request.setting(context.workspace)
    request.check_report(context, request.report)
    explained = _explained(context, setting, request.afresh)
    found = explained.difference
    data = _compared(setting, explained, "data", request.split)
    target = _compared(setting, explained, "target", request.target_split)
    comparison = DataComparison(
        **dict(found),
        run=context.run_id,
        created_at=context.started_at,
        headline=words.headline(found),
        summary=words.summary(found, data, target),
        data=data,
        target=target,
        model=request.model,
        modality=setting.modality,
        input=setting.spec,
        seed=request.seed,
        shifts_tried=setting.shifts,
        notes=(*_unreadable_notes(setting, explained), *setting.notes()),
        fingerprint=setting.fingerprint,
        overread_version=__version__,
    )
    context.record(comparison)
    if request.report is None:
        return DataCompared(**dict(comparison))
    options = {name: getattr(request, name) for name in ReportOptions.model_fields}
    export = ExportReport(run=comparison.run, out=request.report, **options)
    signed = context.run(export_report, export)
    return DataCompared(**dict(comparison), report=signed.exported_to, signer=signed.signer)


def _explained(context: Context, setting: Setting, afresh: bool) -> Explained:
    if not afresh and (known := measured_before(context.workspace, setting.fingerprint)):
        found = Difference(**{name: getattr(known, name) for name in Difference.model_fields})
        read: dict[Side, int] = {"data": known.data.sampled, "target": known.target.sampled}
        return Explained(found, read, {"data": [], "target": []})
    sources = {
        side: tuple(case.source(setting.selections[side].dataset.folder) for case in cases)
        for side, cases in setting.drawn.items()
    }
    order = ExplainDifference(
        sources, setting.most, setting.spec, setting.modality, setting.shifts, setting.seed
    )
    return context.workers.ask(order, context.job)


def _compared(
    setting: Setting, explained: Explained, side: Side, split: str | None
) -> ComparedData:
    selection, reasons = setting.selections[side], explained.unreadable[side]
    if not explained.read[side]:
        raise InputError(
            f"No image of '{selection.dataset.name}' could be read: {_commonest(reasons)}. Check "
            "that its folder is as it was when it was added, and that the model suits its images."
        )
    return ComparedData(
        name=selection.dataset.name,
        split=split,
        images=len(selection.positions),
        patients=len({case.patient for case in selection.cases}),
        sampled=explained.read[side],
        unreadable=len(reasons),
    )


def _unreadable_notes(setting: Setting, explained: Explained) -> Iterator[str]:
    for side, reasons in explained.unreadable.items():
        if reasons:
            yield (
                f"Left out of {setting.selections[side].dataset.name} as unreadable: "
                f"{count(len(reasons), 'image')}. The commonest reason: {_commonest(reasons)}."
            )


def _commonest(reasons: list[str]) -> str:
    return Counter(reasons).most_common(1)[0][0]
