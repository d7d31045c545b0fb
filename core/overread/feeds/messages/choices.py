"""What the user says of a sender's codes, with --map and --ignore, in place of the guesses."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from overread.domain.errors import InputError
from overread.domain.messages import Choice, Choices, Concept, FindingCodes, Report
from overread.feeds.messages.observations import Observation, Quantity
from overread.feeds.messages.vocabulary import CHOSEN
from overread_models.card import name_key

BETWEEN_CODES = " | "
_PLACED = ("accession", "study_date", "scanner", "site", "patient_id", "patient_class", "version")
_VALUES = ("present", "absent", "indeterminate", "failed")
_KINDS = ("finding", "flag", "score")


def read_choices(texts: Sequence[str], ignore: Sequence[str], only: str | None) -> Choices:
    """`only` names the finding of a sender that names none."""
    places: dict[str, str] = {}
    values: list[Choice] = []
    concepts = [Choice(kind="ignore", text=at) for text in ignore for at in _codes(text)]
    concepts += [Choice(kind="finding", finding=only, text=Concept().label)] if only else []
    for text in texts:
        left, _, right = (part.strip() for part in text.partition("="))
        kind, _, finding = (part.strip() for part in left.partition(":"))
        kind = kind.lower()
        if right and finding and kind in _KINDS:
            concepts += [Choice(kind=kind, finding=finding, text=at) for at in _codes(right)]
        elif right and not finding and kind in _VALUES:
            values.append(Choice(kind=kind, text=right))
        elif right and not finding and kind in _PLACED:
            places[kind] = right
        else:
            raise InputError(
                f"--map '{text}' cannot be read. Messages have no columns. Write finding:NAME=CODE "
                "(or flag:NAME, score:NAME), present=VALUE (or absent, indeterminate, failed), or "
                f"FIELD=PLACE, as in accession=OBR-3, where FIELD is one of {', '.join(_PLACED)}."
            )
    return Choices(
        places=places,
        values={_key(each.text): each for each in values},
        concepts={_key(each.text): each for each in concepts},
    )


def check_used(given: Choices, reports: Sequence[Report], name: str) -> None:
    """A mistyped choice would otherwise be remembered, and do nothing."""
    used = {key for report in reports for key in report.choices_used} | {_key(Concept().label)}
    texts = {key: each.text for key, each in (given.concepts | given.values).items()}
    for key, text in (texts | {place: place for place in given.places.values()}).items():
        if key not in used:
            raise InputError(
                f"No readable message of {name} has '{text}'. Check --map and --ignore against "
                "what --dry-run shows without them."
            )


def taught(
    observations: Sequence[Observation], choices: Choices
) -> tuple[list[Observation], set[str]]:
    """The observations in the user's terms, and the choices that applied."""
    result, used = list(observations), set()
    for at, seen in enumerate(observations if choices.concepts or choices.values else ()):
        value = seen.value.text if isinstance(seen.value, Quantity) else seen.value
        coded = value if isinstance(value, Concept) else Concept(meaning=value)
        key = _match(seen.name, choices.concepts)
        if key and (choice := choices.concepts[key]).kind != "finding":
            seen = replace(seen, name=Concept(choice.kind, CHOSEN, choice.finding))
            used.add(key)
        is_score = isinstance(seen.value, Quantity) and seen.name.key != f"{CHOSEN}:flag"
        if not is_score and (key := _match(coded, choices.values)):
            seen = replace(seen, value=Concept(meaning=choices.values[key].kind))
            used.add(key)
        result[at] = seen
    return result, used


def renamed(report: Report, choices: Choices) -> Report:
    if not choices.concepts:
        return report
    used = set(report.choices_used)

    def chosen(finding: Concept) -> Concept | None:
        if not (key := _match(finding, choices.concepts)):
            return finding
        used.add(key)
        name = choices.concepts[key].finding
        return Concept(meaning=name) if name else None

    statements = [
        replace(said, finding=finding)
        for said in report.statements
        if (finding := chosen(said.finding))
    ]
    order = chosen(report.order) if report.order.name else None
    unread = tuple(filter(None, map(chosen, report.unread)))
    return replace(
        report,
        statements=tuple(statements),
        order=order or Concept(),
        unread=unread,
        choices_used=tuple(used),
    )


def still_reported(findings: Sequence[str], codes: FindingCodes) -> list[str]:
    """One whose positives are now ignored or renamed must not go on gathering negatives."""
    concepts = [Concept(meaning=name) for name in findings]
    for key, name in codes.names.items():
        scheme, _, code = key.partition(":")
        concepts.append(Concept(code, scheme, name))
    chosen = codes.choices.concepts
    gone = {at.meaning for at in concepts if _match(at, chosen)}
    wanted = {_key(choice.finding) for choice in chosen.values()}
    return [name for name in findings if name not in gone or _key(name) in wanted]


def _codes(text: str) -> list[str]:
    return text.split(BETWEEN_CODES)


def _match(concept: Concept, keys: Collection[str]) -> str:
    return next((key for key in _keys(concept) if key in keys), "")


@lru_cache(4096)
def _keys(concept: Concept) -> tuple[str, ...]:
    texts = (concept.label, concept.key, concept.code, concept.meaning)
    return tuple(_key(text) for text in texts if text)


def _key(text: str) -> str:
    return name_key(text) or text
