"""A comparison of two data sets, in words and tables."""

from overread.domain import catalogue
from overread.domain.audit import Estimate, Verdict
from overread.domain.real_shift import (
    FALSE_DIFFERENCE,
    FEWEST_PATIENTS,
    RESAMPLES,
    ComparedData,
    DataComparison,
    Difference,
    ExplainingShift,
    Explanation,
)
from overread.domain.sections import Section
from overread.domain.wording import condition_text, count, join

_ASPECTS = {
    "tones": "Brightness and contrast",
    "colour": "Colour",
    "layout": "Where it is light and dark",
    "edges": "Where edges lie, and their direction",
    "margins": "Borders",
    "sharpness": "Sharpness",
    "grain": "Grain and compression",
}
PICTURES_CAPTION = "The two data sets show different patients, each typical of their own side."
LIMITS = (
    "A shift that imitates the difference need not be its cause. Smaller patients, for one, look "
    "like wider framing.",
    "The share is of a distance between fixed image features, and no model took part. Whether "
    "the difference causes missed cases or false flags takes an audit.",
    "The shifts are simulations on finished images, with one level for all. A change to a few of "
    "the images shows as a milder level, or not at all.",
)


def headline(found: Difference) -> str:
    if found.outcome == "too_few":
        return "Too few patients to tell"
    if found.outcome == "no_difference":
        return "No difference was found beyond chance"
    if not (found.explained and found.explained.value):
        if found.unconfirmed:
            return "They differ, but no shift could be confirmed as the reason"
        return "They differ, but no shift in the catalogue explains it"
    if found.explained.value < 0.5 and not found.unconfirmed:
        return "Most of the difference is not explained by the catalogue"
    first, *others = (catalogue.shift(at.name).title for at in found.shifts)
    names = join([first, *(at if at[:2].isupper() else at[0].lower() + at[1:] for at in others)])
    where = " in the data" if found.applied_to == "target" else ""
    much = "most" if found.outcome == "explained" else "part"
    return f"{names}{where} explain{'' if others else 's'} {much} of the difference"


def summary(found: Difference, data: ComparedData, target: ComparedData) -> str:
    sizes = f"{count(data.sampled, 'patient')} of {data} and {target.sampled:,} of {target}"
    if found.p_value is None:
        return f"There are {sizes}. A comparison needs at least {FEWEST_PATIENTS} on each side."
    if found.outcome == "no_difference":
        return (
            f"The images of {sizes} differ no more than two samples of one data set would "
            f"({p_text(found.p_value)}). A smaller difference is not ruled out."
        )
    parts = [f"The images of {sizes} differ beyond chance ({p_text(found.p_value)})."]
    if found.explained:
        moved, goal = (data, target) if found.applied_to == "data" else (target, data)
        if found.applied_to == "target":
            parts.append("It is best explained the other way round, by shifting the target.")
        steps = join([condition_text(at.condition) for at in found.shifts])
        parts.append(
            f"{steps}, applied to {moved}, remove{'s' * (len(found.shifts) == 1)} "
            f"{share_text(found.explained)} of its difference from {goal}."
        )
    if found.unconfirmed:
        parts.append(
            "Suggested by half of the patients, but not confirmed by the others: "
            f"{join([condition_text(at) for at in found.unconfirmed])}. More patients may tell."
        )
    if found.outcome != "explained":
        parts.append(
            f"{'The rest' if found.explained else 'The cause'} may be other patients, other "
            "disease, or equipment that no shift imitates."
        )
    return " ".join(parts)


def tone(found: Difference) -> Verdict:
    """Whose sign and colour it is shown with. To find no difference is not a pass."""
    return "inconclusive" if found.outcome in ("too_few", "no_difference") else "worse"


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.{3 if p < 0.1 else 2}f}"


def share_text(share: Estimate | None) -> str:
    if share is None:
        return ""
    if share.value is None or share.low is None or share.high is None:
        return "not estimable"
    return f"{share.value:.0%} ({share.low * 100:.0f} to {share.high * 100:.0f})"


def level_text(shift: ExplainingShift) -> str:
    level = catalogue.shift(shift.name).level_text(shift.level)
    if shift.low is None or shift.high is None:
        return level
    return f"{level} ({shift.low:g} to {shift.high:g})"


def sample_text(side: ComparedData) -> str:
    return (
        f"{side}: {side.sampled:,} of {count(side.patients, 'patient')}, one image each, "
        f"from {count(side.images, 'image')}"
    )


def picture_titles(comparison: DataComparison) -> tuple[str, ...]:
    """The side that is shifted, the same under the shifts if there are any, and the other side."""
    moved, goal = comparison.sides(comparison)
    return (str(moved), *([f"{moved}, shifted"] if comparison.steps else []), str(goal))


def sections(comparison: DataComparison) -> list[Section]:
    explanations = (comparison, comparison.other_direction)
    tables = [_shifts(comparison, each) for each in explanations if each and each.shifts]
    return [*tables, *([_aspects(comparison)] if comparison.aspects else [])]


def _shifts(comparison: DataComparison, explanation: Explanation) -> Section:
    moved, goal = comparison.sides(explanation)
    rows = [
        (
            f"{catalogue.shift(at.name).title} ({at.name})",
            level_text(at),
            share_text(at.share),
            "; ".join(map(condition_text, at.rivals)) or "None found",
        )
        for at in explanation.shifts
    ]
    if rows[1:]:
        rows.append(("Together", "", share_text(explanation.explained), ""))
    title = "Shifts that make" if explanation is comparison else "The other way round: making"
    return Section(
        f"{title} {moved} look like {goal}",
        ("Shift", "Level", "Share explained", "Explains it about as well"),
        (3, 3.2, 2.2, 3),
        rows,
        f"With 95% intervals. Shares are measured on {explanation.shifts[0].share.n:,} patients "
        "who had no part in choosing the shifts and levels.",
    )


def _aspects(comparison: DataComparison) -> Section:
    columns = 4 if comparison.steps else 3
    rows = [
        (
            _ASPECTS[at.name],
            f"{'Yes' if at.p_adjusted <= FALSE_DIFFERENCE else 'Not shown'}, "
            + p_text(at.p_adjusted),
            share_text(at.share),
            share_text(at.left),
        )[:columns]
        for at in comparison.aspects
    ]
    checked = comparison.data.sampled // 2 + comparison.target.sampled // 2
    return Section(
        "Where the difference lies",
        ("Aspect", "Differs", "Share of the difference", "Left after the shifts")[:columns],
        (3.6, 2.6, 2.6, 2.6)[:columns],
        rows,
        f"Tests allow for all {len(rows)} aspects. Shares are of the whole difference, on "
        f"{checked:,} patients, with 95% intervals from {RESAMPLES:,} draws.",
    )
