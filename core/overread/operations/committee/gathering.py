"""Finding what the workspace holds about one tool. Nothing is picked for looking good."""

from datetime import date
from itertools import takewhile

from overread.domain.acceptance import Acceptance, EarlierRun
from overread.domain.audit_run import Audit
from overread.domain.committee import Dossier
from overread.domain.decline import Decline
from overread.domain.errors import Damaged, InputError
from overread.domain.explanation import Explanation
from overread.domain.history import Deed
from overread.domain.monitoring import Monitoring
from overread.domain.register import Entry
from overread.domain.tools import ModelVersion
from overread.operations.accepting.criteria import history_of
from overread.operations.candidates.standing import find_candidate, repair_summaries
from overread.operations.declining.latest import latest_reviews
from overread.operations.drifting.latest import latest_drift
from overread.operations.explaining.stored import EXPLAIN, pins_of, stored_explanation
from overread.operations.monitoring.charting import View, monitoring
from overread.operations.operation import Context
from overread.operations.tools.history import history
from overread.operations.tools.showing import entry_of
from overread.store.workspace import Workspace

_WORST_FIRST = ("breaks", "worse", "inconclusive", "holds")


def gather(context: Context, name: str) -> Dossier:
    workspace = context.workspace
    with workspace.tool_files.reading(name) as file:
        tool, changes, accepted = file.tool(), history(file), history_of(file)
        declines, reviews = file.records("decline", Decline), latest_reviews(file, None)
    entry, name = entry_of(workspace, tool), tool.name
    versions = tuple(workspace.tools.versions(name)) if tool.has_model else ()
    monitored, why_not = _monitoring(workspace, entry)
    # What was done to a removed tool of the same name is not this one's.
    deeds = workspace.history.deeds()
    own = list(takewhile(lambda at: (at.action, at.subjects) != ("tool remove", (name,)), deeds))
    earlier = {at.run for at in deeds[len(own) :]}
    repairs = [
        at for at in repair_summaries(workspace) if at.tool == name and at.run not in earlier
    ]
    foremost = next((at for at in repairs if at.is_open or at.standing == "approved"), None)
    foremost = foremost or next(iter(repairs), None)
    return Dossier(
        run=context.run_id,
        created_at=context.started_at,
        entry=entry,
        versions=versions,
        criteria=accepted.criteria,
        tests=accepted.runs,
        changes=changes,
        acceptance=_acceptance(workspace, entry, accepted.runs),
        monitoring=monitored,
        why_unmonitored=why_not,
        decline=_standing_decline(declines),
        reviews=reviews,
        drift=latest_drift(workspace, name),
        audits=_audits(workspace, versions),
        explanations=_explanations(workspace, versions),
        repairs=tuple(repairs),
        repair=find_candidate(workspace, foremost.run) if foremost else None,
        deeds=_about(own, {name, *(at.candidate for at in repairs)}),
        chain=workspace.history.check(),
    )


def _acceptance(
    workspace: Workspace, entry: Entry, runs: tuple[EarlierRun, ...]
) -> Acceptance | None:
    """The latest with a verdict, of the newest version if it has one."""
    ranked = sorted(runs, key=lambda at: (at.version == entry.newest_seen, at.verdict is not None))
    return workspace.runs.result(ranked[-1].run, "accept", Acceptance) if ranked else None


def _standing_decline(tests: list[Decline]) -> Decline | None:
    """A decline stands until each declined finding has passed a test on later studies. Failing
    one, the test of the latest studies."""

    def until(test: Decline) -> date:
        return test.current.last or date.min

    def findings(test: Decline, verdict: str) -> set[str | None]:
        return {row.finding for row in test.results if row.verdict == verdict}

    def stands(test: Decline) -> bool:
        later = (at for at in tests if until(at) > until(test))
        cleared = [findings(at, "no_decline_shown") - findings(at, "declined") for at in later]
        return bool(findings(test, "declined").difference(*cleared))

    return max(reversed(tests), key=lambda test: (stands(test), until(test)), default=None)


def _monitoring(workspace: Workspace, entry: Entry) -> tuple[Monitoring | None, str]:
    if not entry.holdings.results:
        return None, "Not done: no results have been imported."
    try:
        return monitoring(workspace, View(tool=entry.name)), ""
    except Damaged:
        raise
    except InputError as error:
        return None, f"Not possible. {error}".replace("`", "")


def _audits(workspace: Workspace, versions: tuple[ModelVersion, ...]) -> tuple[Audit, ...]:
    """The current version's first, and of those the worst: a later, narrower audit must not hide
    what an earlier one found."""
    own = {(at.name, at.version, at.sha256) for at in versions}
    paths = ("run", "data.repair_part", "model.name", "model.version", "model.sha256")
    found = [
        workspace.runs.audit(run)
        for run, repair_part, *model in workspace.runs.fields("audit", *paths)
        if tuple(model) in own and not repair_part
    ]

    def rank(audit: Audit) -> tuple[bool, int, int, bool, int]:
        model, now = audit.model, versions[-1]
        is_old = (model.sha256, model.card) != (now.sha256, now.card)
        gravity, breadth = _WORST_FIRST.index(audit.verdict), len(audit.cells)
        return is_old, -model.version * is_old, gravity, not audit.labelled, -breadth

    return tuple(sorted(found, key=rank))


def _explanations(
    workspace: Workspace, versions: tuple[ModelVersion, ...]
) -> tuple[Explanation, ...]:
    """The newest, and any with a case that someone pinned."""
    if not versions:
        return ()
    own = {(at.name, at.version, at.sha256) for at in versions}
    listed = workspace.runs.fields(EXPLAIN, "run", "model", "version", "model_sha256")
    runs = [run for run, *model in listed if tuple(model) in own]
    pinned = {pin.run for pin in pins_of(workspace, versions[0].name)}
    return tuple(stored_explanation(workspace, at) for at in runs if at in {runs[0], *pinned})


def _about(deeds: list[Deed], names: set[str]) -> tuple[Deed, ...]:
    runs = {at.run for at in deeds if at.run and names.intersection(at.subjects)}
    return tuple(at for at in deeds if at.run in runs or names.intersection(at.subjects))
