"""Which of a tool's results a repair is about: the periods, findings, version and scanner."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from overread.decline.sets import closed, inside
from overread.domain.decline import Decline, Span
from overread.domain.decline_wording import span_text
from overread.domain.errors import InputError
from overread.domain.results import Results
from overread.domain.wording import join
from overread.monitor.denominator import once_each
from overread.operations.repairing.requests import RunRepair
from overread.operations.tool_results import ToolResults


@dataclass(frozen=True, eq=False)
class Scope:
    new: Results
    old: Results
    """Both hold only flagged or unflagged results. The old are empty if there is one population."""
    new_text: str
    old_text: str
    findings: list[str]
    only_for: str
    same_version: bool
    """If not, a threshold for the new scores means nothing on the old ones."""
    old_gone: str | None
    """Why the proposal will never meet studies like the old ones."""
    notes: tuple[str, ...]


def scope_of(held: ToolResults, declines: list[Decline], request: RunRepair) -> Scope:
    decline = _decline(declines, request)
    before, after, how = _spans(decline, request)
    findings = _findings(held, decline, request.finding)
    results = _decided(held, findings, request.scanner)
    new = results[inside(results, after)]
    if not len(new):
        raise InputError(
            f"'{held.tool.name}' has no flagged or unflagged result in the new period "
            f"({span_text(after)}). Choose another (--since), or import its results."
        )
    version = _version(held, new, request.tool_version)
    notes = [how, *_version_notes(held, new, version)]
    new = new[new.version.equals(version)]
    old = results[inside(results, before) if before else np.zeros(len(results), bool)]
    same = old.version.equals(version)
    old = old[same] if same.any() else once_each(old)
    gone = None
    if not len(old):
        gone = "there is no earlier period to compare with"
    elif not same.any():
        gone = "the old studies were read by another version, which this proposal is not for"
    elif request.lasting_change:
        gone = "the change was declared lasting: studies like the old ones no longer arrive"
    only = [version and f"version {version}", request.scanner and f"the scanner {request.scanner}"]
    only_for = " on ".join(filter(None, only))
    notes += [f"The proposal is for {only_for} only."] * bool(only_for)
    on = f", on {request.scanner}" if request.scanner else ""
    new_text, old_text = (
        span_text(closed(span, own.day).model_copy(update={"version": _only_version(own)})) + on
        for span, own in ((after, new), (before or Span(), old))
    )
    texts = new_text, old_text
    return Scope(new, old, *texts, findings, only_for, bool(same.any()), gone, tuple(notes))


def _decline(declines: list[Decline], request: RunRepair) -> Decline | None:
    if request.since:
        return None
    if request.from_decline is None:
        # A decline that depends on how the labels were chosen raises no alert.
        return next((at for at in reversed(declines) if at.alerts), None)
    if found := next((at for at in declines if at.run == request.from_decline), None):
        return found
    known = join([at.run for at in declines[-5:]]) or "none: see `overread decline`"
    raise InputError(
        f"'{request.from_decline}' is no test for decline of this tool. It has {known}."
    )


def _spans(decline: Decline | None, request: RunRepair) -> tuple[Span | None, Span, str]:
    if request.since:
        how = f"The new studies are those from {request.since}, and the old ones all before."
        return Span(last=request.since - timedelta(1)), Span(first=request.since), how
    if decline:
        how = (
            f"The old and new studies are those of the test for decline {decline.run} "
            f"({decline.headline}). To include later labels, give --since."
        )
        return decline.reference, decline.current, how
    how = (
        "No decline is confirmed, so all labelled studies are taken as one population, and "
        "forgetting is not measured. If something changed, give its date (--since)."
    )
    return None, Span(), how


def _findings(held: ToolResults, decline: Decline | None, wanted: str | None) -> list[str]:
    findings = held.findings(wanted)
    if wanted or not decline:
        return findings
    declined = {row.finding for row in decline.results if row.verdict == "declined"}
    return [name for name in findings if name in declined] or findings


def _decided(held: ToolResults, findings: list[str], scanner: str | None) -> Results:
    name, results = held.tool.name, held.results
    results = results[np.any([results.finding.equals(at) for at in findings], axis=0)]
    if not np.isfinite(results.score).any():
        raise InputError(
            f"'{name}' sends flags but no scores for {join(findings)}, so it has no threshold to "
            "move. Ask the vendor to send a score for every study, or to repair the tool."
        )
    if held.tool.profile.positives_only:
        raise InputError(
            f"'{name}' sends only positive results, so nothing tells what another threshold would "
            "flag. Ask the vendor to send a score for every study."
        )
    if not results.decided.any():
        raise InputError(
            f"'{name}' has scores but no flags and no threshold, so there is nothing to compare a "
            "proposal with. Give each finding's threshold in the tool's record."
        )
    results = results[results.decided]
    if scanner is None:
        return results
    if scanner not in (known := list(filter(None, results.scanner.used()))):
        raise InputError(
            f"'{name}' has no results from the scanner '{scanner}'. Its results name "
            f"{join(known) or 'no scanner'}."
        )
    return results[results.scanner.equals(scanner)]


def _version(held: ToolResults, new: Results, wanted: str | None) -> str:
    """Only one, since a score of one version need not mean the same in another."""
    present = new.version.used()
    if wanted is None:
        return max(present, key=lambda at: _age(held, new, at))
    if wanted not in present:
        raise InputError(
            f"The new studies have no results of version '{wanted}'. They name "
            f"{join(list(filter(None, present))) or 'no version'}."
        )
    return wanted


def _age(held: ToolResults, new: Results, version: str) -> tuple[int, int]:
    """The last day on which it ran; of two that ran side by side, the one that came later."""
    order = ["", *held.tool.holdings.versions]
    return int(new.day[new.version.equals(version)].max()), order.index(version)


def _version_notes(held: ToolResults, new: Results, version: str) -> list[str]:
    notes = []
    if others := [at or "one not stated" for at in new.version.used() if at != version]:
        notes.append(
            f"Only {_title(version)} is repaired, since scores differ between versions. Left out "
            f"of the new studies: {join(others)}. To choose, give --tool-version."
        )
    if (latest := _version(held, held.results, None)) not in (version, ""):
        notes.append(
            f"The tool's latest results are of version {latest}. This proposal was tested on "
            f"{_title(version)}, and must not be applied to any other."
        )
    return notes


def _title(version: str) -> str:
    return f"version {version}" if version else "the version that is not stated"


def _only_version(results: Results) -> str | None:
    versions = results.version.used()
    return versions[0] or None if len(versions) == 1 else None
