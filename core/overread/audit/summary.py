"""An audit in one line, and in one paragraph."""

from overread.audit import sentences
from overread.audit.evidence import Evidence
from overread.audit.verdicts import (
    WORST_FIRST,
    ResultIndex,
)
from overread.domain import catalogue
from overread.domain.audit import Cell, Finding, Verdict
from overread.domain.plan import CLEAN
from overread.domain.shortcut_wording import in_headline
from overread.domain.wording import count, join, label_text
from overread_models.card import means_no_finding

_SHIFTS_IN_HEADLINE = 3


def headline(
    verdict: Verdict, cells: list[Cell], findings: list[Finding], *, labelled: bool
) -> str:
    own = [at for at in findings if at.kind == "baseline" and at.verdict == "breaks"]
    if own:
        names = _few([at.label for at in own if at.label])
        if any(at.subject == "balanced_accuracy" for at in own):
            return f"Performs poorly even on unchanged images ({names})"
        return f"Falls short of the requirement even on unchanged images ({names})"
    shifted = [at for at in findings if at.kind == "shift"]
    real = [at for at in findings if at.kind in ("subgroup", "shortcut") and at.verdict == verdict]
    of_shifts = _shift_headline(cells, shifted, labelled=labelled)
    if not real:
        doubt = any(at.kind == "baseline" for at in findings) and verdict == "inconclusive"
        return "May fall short of the requirement even on unchanged images" if doubt else of_shifts
    does = (in_headline(at) if at.kind == "shortcut" else "does worse in a subgroup" for at in real)
    leading = join(list(dict.fromkeys(does))).capitalize()
    return f"{leading}; {of_shifts[0].lower()}{of_shifts[1:]}" if shifted else leading


def _shift_headline(cells: list[Cell], findings: list[Finding], *, labelled: bool) -> str:
    if not cells:
        return "Only the baseline was measured: no shift was tested"
    fails = "Breaks" if labelled else "Changes its decisions"
    broken = [finding for finding in findings if finding.verdict == "breaks"]
    if everyday := [finding for finding in broken if finding.plausible]:
        return f"{fails} under changes met in practice: {_shifts(everyday)}"
    if broken:
        return f"{fails} under severe changes: {_shifts(broken)}"
    unsettled = sum(cell.verdict == "inconclusive" for cell in cells)
    doubt = f"few cases to tell in {unsettled} of {count(len(cells), 'test')}"
    if findings:
        return f"Measurably worse under {_shifts(findings)}" + (
            f"; too {doubt}" if unsettled else ""
        )
    if unsettled:
        return f"Too {doubt}"
    return f"{'Holds' if labelled else 'Keeps its decisions'} under every change tested"


def summary(
    evidence: Evidence,
    cells: list[Cell],
    findings: list[Finding],
    results: ResultIndex,
    suspect: Cell | None,
) -> str:
    parts = []
    if len(evidence.card.findings) == 1:
        parts.append(sentences.baseline(evidence.card.findings[0], results))
    elif evidence.truth is not None and (weakest := _most_missed(evidence, results)):
        parts.append(f"Its lowest sensitivity is for {label_text(weakest)}.")
        parts.append(sentences.baseline(weakest, results))
    if cells:
        words = {
            "breaks": "broke it",
            "worse": "made it measurably worse",
            "inconclusive": "had too few cases to tell",
            "holds": "held",
        }
        tally = [
            f"{number} {words[verdict]}"
            for verdict in WORST_FIRST
            if (number := sum(cell.verdict == verdict for cell in cells))
        ]
        parts.append(f"Of {count(len(cells), 'test')}, {join(tally)}.")
    if suspect:
        parts.append(sentences.suspicion(suspect, name_finding=len(evidence.card.findings) > 1))
    if cautions := sum(at.verdict == "caution" for at in findings):
        parts.append(f"The findings include {count(cautions, 'caution')} about the data itself.")
    if evidence.truth is None:
        parts.append("Without labels, this shows how steady its decisions are, not how right.")
    return " ".join(parts)


def _most_missed(evidence: Evidence, results: ResultIndex) -> str | None:
    found = {
        label: value
        for label in evidence.judged
        if (value := results[CLEAN, label, "sensitivity"].value) is not None
        and not means_no_finding(label)
    }
    return min(found, key=lambda label: found[label], default=None)


def _shifts(findings: list[Finding]) -> str:
    titles = [catalogue.shift(finding.shift).title for finding in findings]
    return _few([title if title[1].isupper() else title.lower() for title in titles])


def _few(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    rest = len(names) - _SHIFTS_IN_HEADLINE
    return join(names[:_SHIFTS_IN_HEADLINE] + ([f"{rest} more"] if rest > 0 else []))
