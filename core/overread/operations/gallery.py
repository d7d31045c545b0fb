"""The studies whose call a shift changed, written as pairs of images."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.domain import wording
from overread.domain.audit import Example
from overread.domain.audit_run import Audit
from overread.domain.cases import pseudonym
from overread.domain.changes import consequence
from overread.domain.errors import InputError
from overread.domain.plan import Condition
from overread.domain.record import Record
from overread.jobs.gallery_orders import PngPair
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.plan_overrides import shift_choices
from overread.operations.viewing import OpenScores, drawn_pairs, open_scores, telling_condition
from overread.store.files import check_destination, write_whole


class WriteGallery(Request):
    run: Annotated[str, Argument("RUN", positional=True)] = Field(description="an audit's run id")
    shift: Annotated[str, Argument("NAME[=LEVEL]")] = Field(
        description="a shift of that audit (default level: its first finding's, or the severest)"
    )
    label: Annotated[str | None, Argument("L")] = Field(
        None, description="a finding of the model (default: the one that this shift harms most)"
    )
    limit: Annotated[int, Argument("N")] = Field(
        24, ge=1, description="write at most this many pairs (default: 24)"
    )
    out: Annotated[UserPath, Argument("DIR")]


class GalleryPair(Example):
    case: str
    change: str
    original: Path | None = None
    shifted: Path | None = None
    not_written: str | None = None


class Gallery(Record):
    run: str
    shift: str
    level: float | None
    label: str
    studies: int
    scored: int
    changed: int
    became_wrong: int
    became_right: int
    summary: str
    pairs: tuple[GalleryPair, ...]
    out: Path

    def lines(self) -> Iterator[str]:
        condition = wording.condition_text(Condition(shift=self.shift, level=self.level))
        yield f"{condition}, {wording.label_text(self.label)}: {self.summary}"
        for pair in self.pairs:
            before, after = (
                wording.number(at, percent=False)
                for at in (pair.baseline_score, pair.shifted_score)
            )
            reference = wording.reference_text(pair.has_finding, self.label)
            fault = f". Not written: {pair.not_written}" if pair.not_written else ""
            yield f"  {pair.case}, {reference}: {before} to {after}. {pair.change}{fault}"
        if written := sum(pair.shifted is not None for pair in self.pairs):
            more = " Raise --limit for the rest." if self.changed > len(self.pairs) else ""
            yield f"Wrote {wording.count(written, 'pair')} to {self.out}.{more}"


@operation("gallery")
def write_gallery(context: Context, request: WriteGallery) -> Gallery:
    """Write the cases that a shift flipped, each unchanged and shifted, as PNG files."""
    scores = context.run(open_scores, OpenScores(run=request.run))
    condition, label = _chosen_cell(scores.audit, request)
    check_destination(request.out / "pair.png", ".png")
    changes = scores.changes(condition, label)
    cases = changes.order[: min(changes.changed, request.limit)]
    if cases and not scores.sources:
        raise InputError(
            f"The data set '{scores.audit.data.name}' has been removed, so its images cannot be "
            "shown. Add it again under that name."
        )
    examples = [scores.example(case, condition, label) for case in cases]
    pairs: list[GalleryPair] = []
    for position, drawn in enumerate(drawn_pairs(context, scores, examples, condition)):
        context.job.report("Writing the pairs", position / len(examples))
        example = examples[position]
        pairs.append(
            GalleryPair(
                **dict(example),
                case=pseudonym(example.image, example.slice),
                change=consequence(example, label).text,
            ).model_copy(update=_write(drawn, request.out, _stem(condition, position, example)))
        )
    return Gallery(
        run=request.run,
        shift=condition.shift,
        level=condition.level,
        label=label,
        studies=changes.studies,
        scored=len(changes.order),
        changed=changes.changed,
        became_wrong=changes.became_wrong,
        became_right=changes.became_right,
        summary=f"{changes.text}. {changes.detail}".strip(),
        pairs=tuple(pairs),
        out=request.out,
    )


def _chosen_cell(audit: Audit, request: WriteGallery) -> tuple[Condition, str]:
    choices = shift_choices((request.shift,))
    cells = [cell for choice in choices for cell in audit.cells if cell.shift == choice.name]
    if not cells:
        tested = wording.join(list(dict.fromkeys(at.shift for at in audit.cells))) or "no shift"
        raise InputError(f"That audit has no verdict on {request.shift}. It tested {tested}.")
    (choice,) = choices
    labels = list(dict.fromkeys(cell.label for cell in cells))
    if request.label is not None and request.label not in labels:
        raise InputError(
            f"That audit did not judge '{request.label}'. Choose from {', '.join(labels)}."
        )
    levels = list(dict.fromkeys(cell.level for cell in cells))
    if choice.levels[1:] or not set(choice.levels) <= set(levels):
        raise InputError(
            f"Give one of the levels at which {choice.name} was tested: "
            f"{', '.join(f'{level:g}' for level in levels)}."
        )
    ranked = (at.label for at in audit.findings if at.shift == choice.name and at.label)
    label = request.label or next(ranked, labels[0])
    if choice.levels:
        return Condition(shift=choice.name, level=choice.levels[0]), label
    return telling_condition(audit, choice.name, label), label


def _stem(condition: Condition, position: int, example: Example) -> str:
    level = "" if condition.level is None else f"_{condition.level:g}"
    index = "" if example.slice is None else f"-slice{example.slice + 1}"
    return f"{condition.shift}{level}-{position + 1:03d}-{example.image[:8]}{index}"


def _write(drawn: PngPair | str, folder: Path, stem: str) -> dict[str, Path | str]:
    if isinstance(drawn, str):
        return {"not_written": drawn}
    original, shifted = folder / f"{stem}-original.png", folder / f"{stem}-shifted.png"
    write_whole(original, drawn.original)
    write_whole(shifted, drawn.shifted)
    return {"original": original, "shifted": shifted}
