"""The content tree of a structured report, walked by concept code. Template ids are not needed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydicom import Dataset
from pydicom.datadict import keyword_dict
from pydicom.sr.coding import snomed_mapping  # type: ignore[attr-defined]
from pydicom.tag import Tag

from overread.domain.messages import Concept, Outcome, Statement
from overread.feeds.column_names import is_a_finding
from overread.feeds.messages.observations import Observation, Quantity
from overread.feeds.messages.vocabulary import concept, name_of

_FINDING, _PRESENCE = Concept("121071", "DCM"), Concept("121052", "DCM")
_VERSION, _SUMMARY, _INTENT = "DCM:111003", "DCM:111017", "DCM:111056"
_CAD_FINDINGS = ("DCM:111059", "DCM:111015")
_MODIFIERS = ("DCM:112024", "DCM:112023")
_PERFORMED = ("DCM:111022", "DCM:111004")
_WITHHELD_MARK = "DCM:111152"
_IMAGE_LIBRARY, _TRACKING = "DCM:111028", "DCM:112039"
# Landmarks and remarks on quality, which CAD lists among its findings.
_NOT_FINDINGS = frozenset(
    ("DCM:111099", "DCM:111100", "DCM:111101", "DCM:111102", "DCM:112005", "SCT:24142002",
     "SCT:129715009")
)  # fmt: skip
_SUMMARIES: dict[str, Outcome] = {
    "DCM:111241": "absent",
    "DCM:111242": "absent",
    "DCM:111243": "failed",
    "DCM:111244": "failed",
    "DCM:111245": "failed",
}
"""What each says of the findings that are not listed."""
_WITH_FINDINGS = ("DCM:111242", "DCM:111244")
_DETECTIONS: dict[str, Outcome] = {"DCM:111063": "absent", "DCM:111025": "failed"}
_TEXT_VALUES = {"TEXT": "TextValue", "UIDREF": "UID"}


@dataclass
class Content:
    observations: list[Observation] = field(default_factory=list)
    sought: list[Statement] = field(default_factory=list)
    """What a CAD run looked for, each as absent or failed until the report says more."""
    summary: Outcome | None = None
    promises_findings: bool = False
    modifiers: dict[int, Concept] = field(default_factory=dict)
    """By position, what kind of "abnormal opacity" or the like a mark is."""


def text(dataset: Dataset, keyword: str) -> str:
    """Reads the bytes themselves where it can, which halves the time for a report."""
    element = dataset.get_item(tag := Tag(keyword_dict[keyword]))
    value = None if element is None else element.value
    if isinstance(value, bytes):
        is_plain = value.isascii() and b"\x1b" not in value
        value = value.decode() if is_plain else dataset[tag].value
    if isinstance(value, Sequence) and not isinstance(value, str):
        value = "\\".join(map(str, value))
    return "" if value is None else str(value).strip(" \0")


def items(dataset: Dataset, keyword: str) -> Sequence[Dataset]:
    tag = Tag(keyword_dict[keyword])
    return (dataset[tag].value or ()) if tag in dataset else ()


def code(dataset: Dataset, keyword: str = "ConceptNameCodeSequence") -> Concept:
    for item in items(dataset, keyword):
        value = text(item, "CodeValue") or text(item, "LongCodeValue") or text(item, "URNCodeValue")
        found = concept(value, text(item, "CodingSchemeDesignator"), text(item, "CodeMeaning"))
        if found.scheme == "SRT" and found.code in snomed_mapping["SRT"]:
            return Concept(snomed_mapping["SRT"][found.code], "SCT", found.meaning)
        return found
    return Concept()


def read_content(document: Dataset) -> Content:
    content = Content()
    _walk(document, content, Observation(Concept(), ""), None)
    sought = {each.finding.key for each in content.sought}
    for at, modifier in content.modifiers.items():
        if modifier.key in sought:
            content.observations[at] = replace(content.observations[at], value=modifier)
    return content


def _walk(holder: Dataset, content: Content, above: Observation, sought: Outcome | None) -> None:
    """`above` has the group, the version and the parent that the holder passes down."""
    children = [(item, code(item)) for item in items(holder, "ContentSequence")]
    above = replace(above, version=_version(children) or above.version)
    for place, (item, name) in enumerate(children):
        kind, own_group = text(item, "ValueType"), f"{above.group}.{place}"
        if name.key == _IMAGE_LIBRARY:
            continue
        if kind == "CONTAINER":
            inside = replace(above, group=own_group, parent=None)
            if name.scheme not in ("DCM", "LN") and (subject := name_of(name).subject).name:
                _label(content, inside, subject, item)
            elif tracked := _tracked(item):
                _label(content, inside, Concept(meaning=tracked), item)
            _walk(item, content, inside, _DETECTIONS.get(name.key, sought))
            continue
        value = _value(item, kind)
        seen = replace(above, name=name, value=value)
        if isinstance(value, Concept) and name.key in _CAD_FINDINGS:
            _cad_finding(item, content, replace(seen, group=own_group, parent=None), value)
        elif isinstance(value, Concept) and name.key in _PERFORMED:
            if sought and value.key not in _NOT_FINDINGS:
                version = _version([(at, code(at)) for at in items(item, "ContentSequence")])
                content.sought.append(Statement(value, sought, version=version or above.version))
        elif isinstance(value, Concept) and name.key == _SUMMARY:
            content.summary = _SUMMARIES.get(value.key)
            content.promises_findings = value.key in _WITH_FINDINGS
            _walk(item, content, replace(above, group=own_group), sought)
        elif name.key in ("DCM:111064", "DCM:111065"):
            _walk(item, content, replace(above, group=own_group), sought)
        else:
            parent = len(content.observations)
            content.observations.append(seen)
            if items(item, "ContentSequence"):
                _walk(item, content, replace(above, parent=parent), sought)


def _label(content: Content, inside: Observation, subject: Concept, container: Dataset) -> None:
    """A container that is named after a finding lends the name to results that have none."""
    names = [name_of(code(item)) for item in items(container, "ContentSequence")]
    if not any(name.role == "finding" or name.subject.name for name in names):
        content.observations.append(replace(inside, name=_FINDING, value=subject.name))


def _tracked(group: Dataset) -> str:
    """The finding that a Tracking Identifier names, as in "Nodule 2"."""
    for item in items(group, "ContentSequence"):
        if code(item).key == _TRACKING and is_a_finding(said := text(item, "TextValue")):
            return name_of(Concept(meaning=said.rstrip("0123456789 #_-"))).subject.name
    return ""


def _cad_finding(item: Dataset, content: Content, seen: Observation, finding: Concept) -> None:
    """A mark is the tool's flag, whatever its certainty, unless it is not to be shown."""
    if finding.key in _NOT_FINDINGS:
        return
    children = [(each, code(each)) for each in items(item, "ContentSequence")]
    intents = [code(at, "ConceptCodeSequence").key for at, name in children if name.key == _INTENT]
    seen = replace(seen, version=_version(children) or seen.version)
    below = replace(seen, parent=(position := len(content.observations)))
    is_shown = _WITHHELD_MARK not in intents
    presence = Concept(meaning="present" if is_shown else "absent")
    content.observations += [seen, replace(below, name=_PRESENCE, value=presence)]
    for child, name in children:
        if name_of(name).role == "score":
            value = _value(child, text(child, "ValueType"))
            content.observations.append(replace(below, name=name, value=value))
        elif name.key in _MODIFIERS:
            content.modifiers[position] = code(child, "ConceptCodeSequence")
        elif name.key in _CAD_FINDINGS and is_shown:
            part = code(child, "ConceptCodeSequence")
            group = f"{seen.group}.{len(content.observations)}"
            _cad_finding(child, content, replace(seen, value=part, group=group), part)


def _version(children: list[tuple[Dataset, Concept]]) -> str:
    return next((text(item, "TextValue") for item, name in children if name.key == _VERSION), "")


def _value(item: Dataset, kind: str) -> Concept | Quantity | str:
    if kind == "CODE":
        return code(item, "ConceptCodeSequence")
    if kind == "NUM":
        for measured in items(item, "MeasuredValueSequence"):
            unit = code(measured, "MeasurementUnitsCodeSequence")
            return Quantity(text(measured, "NumericValue"), unit.code)
        return Quantity("")
    return text(item, _TEXT_VALUES[kind]) if kind in _TEXT_VALUES else ""
