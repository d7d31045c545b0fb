"""The demo's classifier as a deployed tool, before and after a new mobile unit arrives."""

from pathlib import Path

from overread.jobs.tasks import MakeLaterDemoStudies
from overread.operations.data import AddData, add_data
from overread.operations.drifting.comparing import CompareInputs, drift
from overread.operations.drifting.feeding import FeedScores, feed_scores
from overread.operations.drifting.latest import latest_drift
from overread.operations.operation import Context
from overread.operations.real_shift.comparing import CompareData, compare_data

LATER_DATA_NAME = "Demo phantoms from a new unit"
_STUDIES, _REFERENCE_IMAGES = 28, 60
_BEFORE_THE_UNIT = "..2024-10"


def ensure_drift(context: Context, model: str, earlier: str, folder: Path) -> str:
    """What the comparison of its inputs found."""
    known = context.workspace.datasets.find(LATER_DATA_NAME)
    # The phantoms are the same each time, so a lost folder can be drawn again.
    if not (known and folder.is_dir()):
        list(context.workers.stream(MakeLaterDemoStudies(folder, _STUDIES), context.job))
    if not known:
        context.run(
            add_data,
            AddData(folder=folder / "DICOM", name=LATER_DATA_NAME, labels=folder / "units.csv"),
        )
    if (found := latest_drift(context.workspace, model)) is None:
        for data in (earlier, LATER_DATA_NAME):
            context.run(feed_scores, FeedScores(model=model, data=data))
        request = CompareInputs(
            tool=model,
            data=LATER_DATA_NAME,
            reference_data=earlier,
            reference=_BEFORE_THE_UNIT,
            limit=_REFERENCE_IMAGES,
        )
        found = context.run(drift, request)
    return f"{found.headline}. {found.summary}"


def explain_the_unit(context: Context, model: str, earlier: str) -> str:
    """The shifts that tell the new unit's films from the earlier ones."""
    request = CompareData(data=earlier, target=LATER_DATA_NAME, target_split="mobile", model=model)
    return context.run(compare_data, request).headline
