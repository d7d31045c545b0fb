"""The page that a committee decides on."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reportlab.platypus import Flowable

from overread.domain import acceptance_tables
from overread.domain.committee import SOURCE_TITLES, Dossier, Evidence, Summary
from overread.domain.rate_wording import day_text
from overread.domain.wording import local_time
from overread.report import layout
from overread.report.layout import Content, judged, shortened, text
from overread.report.sections import section_parts

_CRITERIA_SHOWN, _LIMITS_SHOWN = 4, 4
_LONGEST_NAME, _LONGEST_LINE = 90, 280
_NOT_RECORDED = "Not recorded"


def page_one(dossier: Dossier, summary: Summary) -> Iterator[Flowable]:
    yield text("OVERREAD  ·  REPORT TO THE GOVERNANCE COMMITTEE", "kicker")
    yield text(summary.tool, "title")
    yield text("Decision sought", "head")
    yield text(summary.decision, "decision")
    yield layout.banner(summary.verdict, [judged(summary.verdict, summary.headline, "verdict")])
    yield from _subject(dossier)
    yield from _criteria(dossier)
    yield text("Result", "subheading")
    yield layout.table(
        ("Check", "Found", "Done on"), list(map(_result, summary.evidence)), (1.3, 6.7, 1)
    )
    yield text("Limits", "subheading")
    yield from (text(_first_sentences(at), "point") for at in summary.limits[:_LIMITS_SHOWN])
    if rest := summary.limits[_LIMITS_SHOWN:]:
        yield text(f"And {len(rest)} more, under Limits and record.", "small")


def _subject(dossier: Dossier) -> Iterator[Flowable]:
    entry = dossier.entry
    review, go_live = (day_text(at) if at else "" for at in (entry.review_date, entry.go_live))
    pairs = (
        {"Owner": entry.owner, "Next review": review + " (overdue)" * entry.review_overdue},
        {"Vendor": entry.vendor, "Version": _version(dossier)},
        {
            "Go-live": go_live,
            "Written": local_time(dossier.created_at),
        },
    )
    short = layout.table(None, [_cells(at, _LONGEST_NAME) for at in pairs], (1.3, 3.2, 1.2, 3.3))
    short.spaceAfter = 0
    yield short
    long = (
        {"Intended use": entry.intended_use},
        {"Stop rule": entry.stop_rule},
    )
    yield layout.table(None, [_cells(at, 2 * _LONGEST_LINE) for at in long], (1.3, 7.7))


def _cells(facts: dict[str, str], longest: int) -> list[Content]:
    return [
        cell
        for name, value in facts.items()
        for cell in (text(name, "head"), shortened(value or _NOT_RECORDED, longest))
    ]


def _version(dossier: Dossier) -> str:
    if dossier.versions:
        model = dossier.versions[-1]
        return f"{model.version} (weights {model.sha256[:8]})"
    return dossier.entry.version_text


def _criteria(dossier: Dossier) -> Iterator[Flowable]:
    test = dossier.acceptance
    if test and test.criteria:
        section = acceptance_tables.criteria(test)
        rest = len(section.rows[_CRITERIA_SHOWN:])
        more = f"Failures come first; {rest:,} more are under Acceptance. " * bool(rest)
        title = "Criteria" + f", as tested on version {test.version}" * bool(test.version)
        rows, caption = section.rows[:_CRITERIA_SHOWN], more + section.caption
        yield from section_parts(
            replace(section, title=title, rows=rows, caption=caption), "subheading"
        )
        return
    yield text("Criteria", "subheading")
    fixed = "; ".join(map(str, dossier.criteria[-1].require)) if dossier.criteria else ""
    yield text(f"Not yet tested: {shortened(fixed)}." if fixed else "None has been set.", "cell")


def _result(line: Evidence) -> list[Content]:
    words = _first_sentences(line.text)
    # A pass of something else must not wear the sign of a pass.
    verdict = "inconclusive" if line.outdated and line.verdict == "holds" else line.verdict
    said: list[Flowable] = [judged(verdict, words, "cell") if verdict else text(words, "cell")]
    if line.outdated:
        said.append(text(f"May not describe the tool as it is. {line.outdated}", "head"))
    return [
        text(SOURCE_TITLES[line.source], "head"),
        said,
        local_time(line.at)[:10] if line.at else "",
    ]


def _first_sentences(words: str) -> str:
    """Never part of one, which could lose a figure's interval."""
    ends = [found.start() for found in re.finditer(r"(?<=\.) (?=[A-Z“'])", words)]
    if len(words) <= _LONGEST_LINE or not ends:
        return shortened(words, 4 * _LONGEST_LINE)
    end = max((at for at in ends if at <= _LONGEST_LINE), default=ends[0])
    return f"{shortened(words[:end], 4 * _LONGEST_LINE)} …"
