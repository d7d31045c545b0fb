"""A comparison of two models, as tables of words."""

from collections.abc import Sequence

from overread.domain import catalogue, wording
from overread.domain.audit import BreakingPoint
from overread.domain.comparison import ComparedCell, Comparison, Contender, Difference
from overread.domain.comparison_wording import OUTCOME_WORDS, extra_errors, p_text
from overread.domain.sections import Cell, Section
from overread.domain.wording import ERROR_WORDS, figure, label_text

_BEYOND = "* Beyond everyday variation."
_NOTHING_SHOWN = ("similar", "inconclusive")


def contenders(comparison: Comparison) -> Section:
    def row(letter: str, side: Contender) -> list[str | Cell]:
        card = side.model.card
        return [
            f"{letter}: {side.title}",
            "×".join(map(str, card.input.shape)),
            wording.capitalised(wording.decision_rule(card)),
            Cell(side.audit_headline, side.audit_verdict),
            side.audit,
        ]

    header = ("Model", "Input", "Decision", "Its own audit", "Run")
    rows = [row("A", comparison.a), row("B", comparison.b)]
    return Section("The two models", header, (2, 1, 3, 4, 1.9), rows)


def unchanged(comparison: Comparison, label: str) -> Section:
    cell = comparison.baseline(label)
    header = ("Figure", "A", "B", "A minus B", "n", "p", "Verdict")
    errors = cell.errors
    ordered = [*errors, *(each for each in cell.differences if not each.error)]
    caption = f"They make the same call on {figure(cell.agreement, 'flag_rate')} of studies."
    if errors:
        alone = "; ".join(
            f"{ERROR_WORDS[each.error]}, {each.only_b_right:,} by A alone and "
            f"{each.only_a_right:,} by B alone"
            for each in errors
            if each.error and each.p_value is not None
        )
        caption += (
            f" Where they differ: {alone}. p is exact, and adjusted for the number of tests. "
            "AUROC ignores the thresholds, and so gets no verdict."
        )
    rows = [_figure_row(each) for each in ordered]
    return Section(
        f"Unchanged images: {label_text(label)}",
        header if errors else header[:5],
        (1.3, 2.55, 2.55, 3.1, 0.7, 1, 1.7)[: 7 if errors else 5],
        rows if errors else [row[:5] for row in rows],
        caption,
    )


def overview(comparison: Comparison) -> Section:
    cells = [comparison.baseline(label) for label in comparison.labels]
    header = ("Finding", "Missed cases", "n", "False flags", "n", "Same call", "Verdict")
    rows = [
        [
            label_text(cell.label),
            *(
                [
                    text
                    for at in cell.errors
                    for text in (extra_errors(at.difference), f"{at.a.n:,}")
                ]
                or [""] * 4
            ),
            figure(cell.agreement, "flag_rate"),
            OUTCOME_WORDS[cell.verdict],
        ]
        for cell in cells
    ]
    caption = "A minus B, per 1,000: below zero favours A."
    return Section("Unchanged images", header, (2, 2.4, 0.7, 2.4, 0.7, 2.3, 2.3), rows, caption)


def under_shift(comparison: Comparison, label: str, *, only_differences: bool = False) -> Section:
    cells, baseline = comparison.shifted(label), comparison.baseline(label)
    if not baseline.errors:
        return _flips(cells, label)
    if only_differences:
        cells = [cell for cell in cells if cell.verdict not in _NOTHING_SHOWN]
    rows = [
        [
            _condition(cell),
            *(
                text
                for each in cell.errors
                for text in (extra_errors(each.difference), p_text(each.p_adjusted))
            ),
            OUTCOME_WORDS[cell.verdict],
        ]
        for cell in cells
    ]
    missed, false = baseline.errors
    return Section(
        f"{'Differences shown under' if only_differences else 'Under'} shift: {label_text(label)}",
        ("Shift", "Missed cases", "p", "False flags", "p", "Verdict"),
        (3.4, 2.4, 0.9, 2.4, 0.9, 2.6),
        rows,
        f"A minus B, per 1,000 studies with {wording.finding_name(label)} (n = {missed.a.n:,}) and "
        f"without (n = {false.a.n:,}): below zero favours A. p is adjusted for the number of "
        f"tests; the 95% intervals are not. {_BEYOND}",
    )


def breaking_points(comparison: Comparison, label: str) -> Section:
    rows = [
        [catalogue.shift(pair.shift).title, _point(pair.a), _point(pair.b)]
        for pair in comparison.breaking_points
        if pair.label == label
    ]
    return Section(
        f"Breaking points: {label_text(label)}",
        ("Shift", f"A: {comparison.a.title}", f"B: {comparison.b.title}"),
        (2, 4, 4),
        rows,
        "Each model is measured from its own baseline, so the one that breaks later need not make "
        f"fewer errors, and two breaking points are not tested against each other. {_BEYOND}",
    )


def _figure_row(found: Difference) -> list[str]:
    return [
        catalogue.metric(found.metric).title,
        figure(found.a, found.metric),
        figure(found.b, found.metric),
        wording.change(found.difference, found.metric),
        f"{found.a.n:,}",
        p_text(found.p_adjusted),
        OUTCOME_WORDS[found.verdict] if found.verdict else "",
    ]


def _flips(cells: Sequence[ComparedCell], label: str) -> Section:
    def row(cell: ComparedCell) -> list[str]:
        flips = _figure_row(cell.of("flip_rate"))
        return [_condition(cell), figure(cell.agreement, "flag_rate"), *flips[1:5]]

    return Section(
        f"Under shift: {label_text(label)}",
        ("Shift", "Same call", "A's calls changed", "B's calls changed", "A minus B", "n"),
        (3, 2.3, 2.3, 2.3, 2.9, 0.7),
        [row(cell) for cell in cells],
        f"Changed from the model's own call on the unchanged image. {_BEYOND}",
    )


def _condition(cell: ComparedCell) -> str:
    return wording.condition_text(cell.condition) + ("" if cell.plausible else " *")


def _point(point: BreakingPoint | None) -> str | Cell:
    if point is None:
        return "Not judged"
    words = wording.VERDICT_WORDS[point.verdict]
    if level := catalogue.shift(point.shift).level_text(point.level):
        link = {"breaks": " at", "holds": " up to"}.get(point.verdict, ", tested up to")
        words += f"{link} {level}"
    if point.verdict == "breaks" and point.error:
        words += f" ({ERROR_WORDS[point.error]})" + ("" if point.plausible else " *")
    return Cell(words, point.verdict)
