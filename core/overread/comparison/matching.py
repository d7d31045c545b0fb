"""The findings that two cards share, and each model's calls for them."""

from collections.abc import Sequence

import numpy as np

from overread.domain.comparison import Calls, SharedFinding
from overread.domain.errors import InputError
from overread.domain.record import Floats, Integers
from overread.domain.scores import UNKNOWN, finding_scores, flags
from overread.domain.wording import join
from overread_models.card import ModelCard, means_no_finding, name_key


def shared_findings(a: ModelCard, b: ModelCard, same: Sequence[str] = ()) -> list[SharedFinding]:
    """`same` holds "FIRST=SECOND" for names that differ by more than case and punctuation."""
    renamed = dict(_stated_pair(text, a, b) for text in same)
    theirs = {name_key(name): name for name in b.findings if name not in renamed}
    theirs |= {key: name for name, key in renamed.items()}
    shared = [
        SharedFinding(label=name, a=name, b=theirs[name_key(name)])
        for name in a.findings
        if name_key(name) in theirs
    ]
    if not shared and a.task == b.task == "binary" and _keys(a.labels) == _keys(b.labels):
        (first,), (second,) = a.findings, b.findings
        if means_no_finding(first):
            return [SharedFinding(label=second, a=first, b=second, opposite="a")]
        return [SharedFinding(label=first, a=first, b=second, opposite="b")]
    # "Normal" alone is a different question for models that look for different things.
    if all(means_no_finding(each.label) for each in shared) and not (
        shared and len(a.findings) == len(b.findings) == 1
    ):
        raise InputError(
            f"The two models share no finding: the first reports {join(list(a.findings))}, and "
            f"the second {join(list(b.findings))}. If two of these names mean the same, say so "
            "with --same-finding FIRST=SECOND."
        )
    return shared


def answers(
    card: ModelCard, scores: Floats, truth: Integers, name: str, *, opposite: bool
) -> tuple[Calls, Integers]:
    """From conditions x studies x labels, the calls for one finding, and its reference."""
    column = card.findings.index(name)
    flagged, known = flags(card, scores)[..., column], truth[:, column]
    baseline = finding_scores(card, scores[0])[:, column]
    if opposite:
        return Calls(~flagged, -baseline), np.where(known == UNKNOWN, UNKNOWN, 1 - known)
    return Calls(flagged, baseline), known


def one_reference(a: Integers, b: Integers) -> tuple[Integers, int]:
    """Each card reads the label table for itself. Also counts the readings that conflict."""
    conflict = (a != UNKNOWN) & (b != UNKNOWN) & (a != b)
    return np.where(conflict, UNKNOWN, np.where(a == UNKNOWN, b, a)), int(conflict.sum())


def _stated_pair(text: str, a: ModelCard, b: ModelCard) -> tuple[str, str]:
    """The second card's name, and the key of the first's."""
    first, _, second = map(name_key, text.partition("="))
    named = [name for name in b.findings if name_key(name) == second]
    if first not in _keys(a.findings) or not named:
        raise InputError(
            f"'{text}' does not pair two findings. Write FIRST=SECOND, with one of "
            f"{', '.join(a.findings)} and then one of {', '.join(b.findings)}."
        )
    return named[0], first


def _keys(names: Sequence[str]) -> set[str]:
    return set(map(name_key, names))
