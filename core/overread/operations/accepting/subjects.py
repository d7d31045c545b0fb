"""Which results are tested: one version of a tool, each study once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from overread.domain.acceptance import Subject
from overread.domain.columns import Coded
from overread.domain.errors import InputError
from overread.domain.inventory import oldest_first
from overread.domain.record import Booleans
from overread.domain.results import ANALYSED, NO_RESULT, ONLY_FINDING, UNDATED, Labels, Results
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count, join, label_text
from overread.monitor.denominator import once_each, with_exams
from overread.operations.tool_results import ToolResults, tool_results
from overread.store.workspace import Workspace
from overread_models.card import name_key

ALL_VERSIONS = "all"


@dataclass(frozen=True, eq=False)
class Tested:
    subject: Subject
    results: Results
    notes: tuple[str, ...] = ()


def tested(workspace: Workspace, held: ToolResults, labels: Labels, wanted: str | None) -> Tested:
    name, versions = held.tool.name, in_order(held)
    if wanted is not None and wanted not in versions and wanted != ALL_VERSIONS:
        has = f"It has {join(versions)}." if versions else "Its results name no version."
        raise InputError(f"'{name}' has no results of version '{wanted}'. {has}")
    if not versions or (wanted == ALL_VERSIONS and wanted not in versions):
        pooled = ("All versions are taken together, each study by its first result.",)
        return Tested(
            Subject(tool=name, version=None), once_each(held.results), pooled * bool(versions)
        )
    answered = _labelled(held.results, labels) & (held.results.status != NO_RESULT)
    having = held.results.version[answered].used()
    if wanted is None and not set(having) & set(versions):
        return tested(workspace, held, labels, ALL_VERSIONS)
    version = wanted or next(each for each in reversed(versions) if each in having)
    results = _of_version(workspace, held, version)
    notes = []
    if wanted is None and version != versions[-1]:
        notes.append(f"Version {version} is tested, as {versions[-1]} has no labelled study.")
    elif wanted is None and versions[1:]:
        notes.append(f"Version {version} is tested, being the latest of {join(versions)}.")
    own = results.accession[results.status != NO_RESULT].used()
    if others := len(set(held.results.accession[answered].used()).difference(own)):
        notes.append(
            f"Only another version has a result for {count(others, 'labelled study')}; they count "
            "as having none. Choose that version, or all (--tool-version)."
        )
    return Tested(Subject(tool=name, version=version), results, tuple(notes))


def compared(
    workspace: Workspace, held: ToolResults, labels: Labels, wanted: str, ours: Subject
) -> Tested:
    versions = in_order(held)
    if wanted in versions:
        if wanted == ours.version:
            rest = [each for each in versions if each != wanted]
            remedy = f"Compare with {' or '.join(rest)}, or test" if rest else "Import and test"
            raise InputError(
                f"Version {wanted} is the one under test. {remedy} another (--tool-version)."
            )
        return tested(workspace, held, labels, wanted)
    if wanted == held.tool.name or workspace.tool_files.find(wanted) is None:
        has = f"Its versions are {join(versions)}." if versions else "Its results name no version."
        raise InputError(
            f"'{wanted}' is neither a version of '{held.tool.name}' nor another tool. {has}"
        )
    other = tested(workspace, tool_results(workspace, wanted), labels, None)
    return replace(other, results=_renamed(other.results, held.findings(), wanted))


def in_order(held: ToolResults) -> list[str]:
    return oldest_first(held.tool.holdings.versions, held.tool.profile.versions)


def at_thresholds(results: Results, thresholds: Mapping[str, float]) -> Results:
    """In place of the flags that the tool gave."""
    if not thresholds:
        return results
    rows = np.array([name in thresholds for name in results.finding.values])[results.finding.codes]
    # A tool that reports only positives gives no score for the rest, which stay unflagged.
    rows &= np.isfinite(results.score) | (results.flag == 1)
    cleared = replace(results, flag=np.where(rows, UNKNOWN, results.flag).astype(np.int8))
    return cleared.with_thresholds(thresholds)


def decision_rule(results: Results, given: Mapping[str, float]) -> str:
    by_rule: dict[str, list[str]] = {}
    for finding in results.finding.used():
        rows = results.finding.equals(finding) & (results.status == ANALYSED)
        limits = np.unique(results.threshold[rows & (results.flag != UNKNOWN)])
        rules = [
            f"a score of {at:g} or more" if np.isfinite(at) else "the tool's own flag"
            for at in limits
        ]
        rule = " or ".join(rules[:4] + ["others"] * bool(rules[4:])) or "no threshold is set"
        if finding in given:
            rule = f"a score of {given[finding]:g} or more, given for this run"
        by_rule.setdefault(rule, []).append(label_text(finding))
    if len(by_rule) > 1:
        return "; ".join(f"{join(names)}: {rule}" for rule, names in by_rule.items())
    return next(iter(by_rule)).capitalize()


def _labelled(results: Results, labels: Labels) -> Booleans:
    return np.isin(results.accession.codes, labels.accession.codes_in(results.accession))


def _of_version(workspace: Workspace, held: ToolResults, version: str) -> Results:
    results = held.results
    if not held.has_exam_list:
        return results[results.version.equals(version)]
    # What a silent exam means depends on when this version was running.
    with workspace.tool_files.reading(held.tool.name) as file:
        stored, exams = file.results().standing(), file.exams().standing()
    profile = held.tool.profile
    own = stored[stored.version.equals(version)].with_thresholds(profile.thresholds)
    joined = with_exams(own, exams, positives_only=profile.positives_only)
    return replace(joined, version=Coded.filled(version, len(joined)))


def _renamed(results: Results, findings: Sequence[str], tool: str) -> Results:
    """Another tool's findings, as the tested one spells them."""
    theirs, ours = results.finding.used(), {name_key(name): name for name in findings}
    if len(theirs) == len(findings) == 1 and ONLY_FINDING in (*theirs, *findings):
        ours = {name_key(theirs[0]): findings[0]}
    if not any(name_key(name) in ours for name in theirs):
        raise InputError(
            f"'{tool}' reports {join(theirs)}, and none of the tested tool's findings. Compare "
            "tools whose findings have the same names."
        )
    names = Coded.of(ours.get(name_key(name), name) for name in results.finding.values)
    return replace(results, finding=Coded(names.codes[results.finding.codes], names.values))


def period(results: Results, labels: Labels) -> tuple[date, date] | None:
    is_labelled = results.accession.codes_in(labels.accession) >= 0
    days = results.day[is_labelled & (results.day != UNDATED)]
    return (date.fromordinal(days.min()), date.fromordinal(days.max())) if len(days) else None
