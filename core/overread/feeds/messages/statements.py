"""Putting a report's observations together: which flag and which score belong to which finding."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from overread.domain.messages import Concept, Outcome, Statement
from overread.feeds.messages.observations import Clue, Observation, clue_of
from overread.feeds.messages.vocabulary import CHOSEN, Role, name_of
from overread_models.card import name_key

_NAMING = ("listed", "label", "normal")
_PERCENTAGES = "Scores in per cent were divided by 100, so give thresholds between 0 and 1."


@dataclass
class Said:
    statements: list[Statement] = field(default_factory=list)
    others: Outcome | None = None
    unread: list[Concept] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def fact(observations: Sequence[Observation], role: Role) -> str:
    """The first value that is given for the version, the scanner or the like."""
    for seen in observations:
        if name_of(seen.name).role == role:
            value = seen.value
            text = value.name if isinstance(value, Concept) else getattr(value, "text", value)
            if text:
                return str(text)
    return ""


def read_observations(observations: Sequence[Observation]) -> Said:
    clues = {at: clue for at, seen in enumerate(observations) if (clue := clue_of(seen))}
    groups: dict[str, list[int]] = defaultdict(list)
    for at in clues:
        groups[observations[at].group].append(at)
    for members in groups.values():
        _claim_for_listed(clues, members)
        _doubt_listed(clues, members)
    _drop_stray_numbers(clues)

    heads = {at: [clue] for at, clue in clues.items() if _names_a_finding(clue)}
    said = Said()
    unnamed = [at for at, clue in clues.items() if at not in heads and _is_a_result(clue)]
    for at in unnamed:
        seen, clue = observations[at], clues[at]
        near = [other for other in groups[seen.group] if other in heads]
        peers = [other for other in unnamed if clues[other].kind == clue.kind]
        if near:
            peers = [other for other in peers if observations[other].group == seen.group]
        head = seen.parent if seen.parent in heads else _head(at, near or [*heads], peers, clues)
        if clue.says.outcome == "failed" and heads:
            # Senders fill in "negative" or 0 for what they could not analyse.
            for each in heads if head is None else [head]:
                heads[each].append(clue)
            said.others = "failed" if head is None or len(heads) == 1 else said.others
        # An overall verdict does not overrule a finding's own.
        elif head is not None and not (clue.kind != "score" and clues[head].says.outcome):
            heads[head].append(clue)
        elif not heads and clue.kind != "unread":
            said.statements.append(clue.says)
        elif clue.says.outcome == "absent":
            said.others = said.others or "absent"

    judged = [clue.says.finding for clue in clues.values() if clue.kind in ("outcome", "score")]
    for first, *rest in heads.values():
        if first.kind != "normal":
            said.statements += _statements(first, rest, judged)
        elif all(clue.says.outcome in (None, "present") for clue in rest):
            # Beside other findings, a "normal" with a score is one class of several.
            is_class = len(heads) > 1 and any(clue.kind == "score" for clue in rest)
            said.others = said.others or (None if is_class else first.says.outcome or "absent")
    said.unread = [
        clue.says.finding if _is_named(clue) else observations[at].name
        for at, clue in clues.items()
        if clue.kind == "unread"
    ]
    if any(clue.is_percent for clue in clues.values()):
        said.notes.append(_PERCENTAGES)
    return said


def same_finding(one: Concept, other: Concept) -> bool:
    return bool(one.key and one.key == other.key) or name_key(one.name) == name_key(other.name)


def _names_a_finding(clue: Clue) -> bool:
    return clue.kind in _NAMING or (clue.kind in ("outcome", "score") and _is_named(clue))


def _is_named(clue: Clue) -> bool:
    return bool(clue.says.finding.name)


def _is_a_result(clue: Clue) -> bool:
    is_odd_code = clue.kind == "unread" and bool(clue.says.fault) and not _is_named(clue)
    return clue.kind in ("outcome", "score") or is_odd_code


def _claim_for_listed(clues: dict[int, Clue], members: list[int]) -> None:
    """Beside one listed finding, the only score or verdict is that finding's, however named."""
    listed = [clues[at].says.finding for at in members if clues[at].kind == "listed"]
    if len(listed) != 1:
        return
    is_measured = any(clues[at].kind == "measurement" for at in members)
    for kind in ("score", "outcome"):
        found = [at for at in members if clues[at].kind == kind]
        for at in found:
            clue, is_alone = clues[at], len(found) == 1
            is_trait = clue.is_bare and (kind == "outcome" or is_measured or not is_alone)
            is_free = clue.says.finding.scheme != CHOSEN
            if same_finding(clue.says.finding, listed[0]) or (
                is_free and is_alone and not is_trait
            ):
                clues[at] = replace(clue, says=replace(clue.says, finding=Concept()), is_bare=False)
            elif is_trait and kind == "score":
                clues[at] = replace(clue, kind="measurement")


def _doubt_listed(clues: dict[int, Clue], members: list[int]) -> None:
    """Being listed makes a finding present, unless all else that is said might deny it."""
    listed = [at for at in members if clues[at].kind == "listed"]
    rest = [clues[at] for at in members if at not in listed]
    if len(listed) != 1 or clues[listed[0]].says.outcome:
        return
    if any(
        at.kind in ("score", "measurement") or not _is_named(at)
        for at in rest
        if at.kind != "unread"
    ):
        return
    for clue in (at for at in rest if _is_named(at) and at.says.finding.scheme != CHOSEN):
        if clue.says.outcome == "absent" or (clue.says.fault and not clue.is_bare):
            fault = (
                f"'{clue.says.finding.name[:40]}' beside it may say that it is absent; "
                "map that with --map flag:FINDING=CODE, or leave it out with --ignore"
            )
            head = clues[listed[0]]
            clues[listed[0]] = replace(head, says=replace(head.says, fault=fault))


def _drop_stray_numbers(clues: dict[int, Clue]) -> None:
    """Where a sender calls its scores scores, a number under a bare name is something else."""
    scored = [at.says.finding for at in clues.values() if at.kind == "score" and not at.is_bare]
    for at, clue in clues.items() if scored else ():
        if clue.kind == "score" and clue.is_bare and not (says := clue.says).outcome:
            clues[at] = replace(clue, kind="measurement")
            if says.score in (0, 1) and any(same_finding(says.finding, each) for each in scored):
                flag = replace(says, outcome="present" if says.score else "absent", score=None)
                clues[at] = Clue("outcome", flag)


def _head(at: int, heads: list[int], peers: list[int], clues: dict[int, Clue]) -> int | None:
    """The finding to which an unnamed result belongs. None if it is of the whole study."""
    if len(heads) == len(peers):
        return heads[peers.index(at)]
    before = [head for head in heads if head < at]
    findings = [clues[head].says.finding for head in heads]
    if heads and all(same_finding(findings[0], each) for each in findings):
        return (before or heads)[-1]
    return before[-1] if before and (len(peers) > 1 or at < heads[-1]) else None


def _statements(head: Clue, rest: list[Clue], judged: list[Concept]) -> list[Statement]:
    finding = head.says.finding
    if any(clue.says.outcome for clue in rest):
        # "Confidence: high" takes nothing from a plain "present".
        rest = [clue for clue in rest if clue.kind != "unread"]
    made = [replace(clue.says, finding=finding) for clue in (head, *rest)]
    made = [at for at in made if at.outcome or at.score is not None or at.fault]
    if made or head.kind != "listed":
        return made
    if any(clue.kind == "score" for clue in rest):
        return [replace(head.says, outcome="indeterminate")]
    is_judged_elsewhere = any(same_finding(finding, other) for other in judged)
    return [] if is_judged_elsewhere else [replace(head.says, outcome="present")]
