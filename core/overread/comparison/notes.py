"""What makes two models less than alike, for a reader of their comparison."""

from collections.abc import Iterator, Sequence

from overread.domain import catalogue
from overread.domain.audit_run import Audit
from overread.domain.comparison import Contender, SharedFinding
from overread.domain.plan import AuditPlan
from overread.domain.wording import intensity_text, join, label_text
from overread_models.card import name_key


def card_notes(
    a: Contender, b: Contender, findings: Sequence[SharedFinding], plan: AuditPlan
) -> Iterator[str]:
    first, second = a.model.card, b.model.card
    if plan.shifts and first.input.size != second.input.size:
        yield _sizes(a, b, plan)
    if bool(first.input.depth) != bool(second.input.depth):
        whole, sliced = (a, b) if first.input.depth else (b, a)
        yield f"{whole.title} takes each volume whole, and {sliced.title} one slice at a time."
    ways = [(intensity_text(card.input), card.input.resize) for card in (first, second)]
    if plan.shifts and ways[0] != ways[1]:
        told = [f"{intensity.lower()}, {label_text(resize)}" for intensity, resize in ways]
        yield (
            f"The models prepare images differently ({told[0]}, against {told[1]}). Shifts are "
            "applied after that, so one level is not quite the same change for both."
        )
    if first.modality != second.modality:
        yield (
            f"The cards name different modalities, {first.modality} and {second.modality}. The "
            f"plan was made for that of {a.title}."
        )
    for side, names in ((a, {at.a for at in findings}), (b, {at.b for at in findings})):
        if own := [label_text(name) for name in side.model.card.findings if name not in names]:
            yield f"Only {side.title} reports {join(own)}, which is not compared."
    for each in findings:
        if each.opposite:
            title, name = (a.title, each.a) if each.opposite == "a" else (b.title, each.b)
            yield f"{title} flags {each.label} whenever it does not call {name}."
        elif name_key(each.a) != name_key(each.b):
            yield f"As asked, {each.a} of {a.title} is taken to be {each.b} of {b.title}."


def audit_notes(a: Contender, b: Contender, first: Audit, second: Audit) -> Iterator[str]:
    """What both audits say is said once."""
    yield from (note for note in first.notes if note in second.notes)
    for side, own, other in ((a, first, second), (b, second, first)):
        yield from (f"{side.title}: {note}" for note in own.notes if note not in other.notes)


def _sizes(a: Contender, b: Contender, plan: AuditPlan) -> str:
    first, second = ("×".join(map(str, each.model.card.input.shape)) for each in (a, b))
    shifts = (catalogue.shift(choice.name) for choice in plan.shifts)
    in_pixels = [shift.title.lower() for shift in shifts if "px" in shift.unit]
    named = f"The levels of {join(in_pixels)} are in those pixels. " if in_pixels else ""
    return (
        f"The models take images of different sizes, {first} and {second}, and each is shifted at "
        f"its own. {named}Blur, noise and compression at one level are coarser for the smaller "
        "input, so differences under them are not like for like."
    )
