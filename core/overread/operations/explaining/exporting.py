"""An explanation's images as files."""

from pathlib import Path

from overread.domain.case_pictures import difference_map, mean_map, plain
from overread.domain.explanation import ExplainedCase, Explanation
from overread.domain.picture import Picture
from overread.jobs.explain_orders import PrintPictures
from overread.operations.explaining.stored import case_pictures, mean_pictures
from overread.operations.operation import Context
from overread.store.files import write_whole


def with_files(context: Context, run: Explanation, folder: Path, *, unmarked: bool) -> Explanation:
    def write(stem: str, pictures: dict[str, Picture]) -> dict[str, Path]:
        marked = tuple((at, name != "original" and not unmarked) for name, at in pictures.items())
        paths = {name: folder / f"{stem}-{name}.png" for name in pictures}
        printed = list(context.workers.stream(PrintPictures(marked), context.job))
        for path, png in zip(paths.values(), printed, strict=True):
            write_whole(path, png)
        return paths

    cases = []
    for at, case in enumerate(run.cases):
        context.job.report("Writing the images", at / len(run.cases))
        stem = f"{run.run}-{at + 1:03d}-{case.case.split()[1].rstrip(',')}"
        cases.append(case.model_copy(update=write(stem, _pictures_of(context, case))))
    if mean := run.mean_edit:
        picture = mean_map(mean_pictures(context.workspace, mean))
        mean = mean.model_copy(update={"out": write(run.run, {"mean-edit": picture})["mean-edit"]})
    return run.model_copy(update={"cases": tuple(cases), "mean_edit": mean})


def _pictures_of(context: Context, case: ExplainedCase) -> dict[str, Picture]:
    stored = case_pictures(context.workspace, case)
    pictures = {"original": plain(stored.original)}
    if case.chosen:
        edited = stored.candidates[case.best]
        pictures["counterfactual"] = plain(edited)
        pictures["difference"] = difference_map(stored.original, edited)
    return pictures
