"""What the codes and names in a message mean. A standard code counts before any wording."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeVar

from overread.domain.messages import Concept, Outcome
from overread.domain.wording import capitalised
from overread_models.card import name_key

Role = Literal[
    "finding", "result", "score", "done", "version", "scanner", "accession", "uid", "other"
]
Meant = TypeVar("Meant")

CHOSEN = "chosen by the user"
"""A scheme that no sender can have, as theirs are made upper case."""
_REMEMBERED = 4096
_SCHEMES = {"SNM3": "SRT", "99SDM": "SRT", "SNOMEDCT": "SCT", "SNOMED": "SCT", "LOINC": "LN"}


def _by_word(meanings: dict[Meant, str]) -> dict[str, Meant]:
    return {word: meant for meant, words in meanings.items() for word in words.split()}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_OUTCOMES: dict[str, Outcome] = _by_word({
    "present": "SCT:52101004 SRT:G-A203 SCT:10828004 SRT:G-A200 SCT:373066001 SRT:R-0038D "
    "SCT:263654008 SRT:R-42037 SCT:260373001 SCT:410515003 DCM:121053 "
    "present positive pos detected yes true abnormal flagged found suspected suspicious "
    "positiv positif positivo positief",
    "absent": "SCT:272519000 SRT:R-4089B SCT:2667000 SCT:260385009 SRT:R-40759 SCT:373067005 "
    "SRT:R-00339 SCT:17621005 SRT:G-A460 SCT:260415000 SCT:410516002 SCT:281900007 DCM:121054 "
    "DCM:111286 absent negative neg notdetected undetected no false normal none notflagged "
    "notfound notpresent notsuspected nofinding nofindings noabnormality noabnormalities "
    "noabnormalitydetected noacutefindings nosignificantfindings unremarkable negativ négatif "
    "negativo negatief",
    "indeterminate": "SCT:373068000 SRT:R-0038A SCT:82334004 SCT:42425007 SCT:419984006 "
    "SCT:280416009 SCT:371934000 SRT:R-0039B DCM:121059 undetermined indeterminate ind equivocal "
    "inconclusive uncertain unsure doubt doubtful possible borderline unknown",
    "failed": "DCM:111224 DCM:111225 failed failure fail error notprocessed unprocessed "
    "notanalysed notanalyzed notattempted rejected unsupported timeout processingfailed "
    "processingerror analysisfailed",
})  # fmt: skip
# In "1^Low" or "N^Nodule" these mean something else, so they count only when they stand alone.
_TERSE: dict[str, Outcome] = {"1": "present", "y": "present", "0": "absent", "n": "absent"}
_SAID_OF: dict[Outcome, re.Pattern[str]] = {
    "absent": re.compile(
        r"(?:no (?:evidence of |signs? of )?|negative for |absence of )(.+?)"
        r"(?: detected| found| seen| identified| present| suspected)?"
        r"|(.+?)\W+(?:absent|negative|not (?:detected|found|seen|present|identified|suspected))",
        re.IGNORECASE,
    ),
    "indeterminate": re.compile(r"possible (.+)|(.+?)\W+indeterminate", re.IGNORECASE),
    "present": re.compile(
        r"(?:suspected|positive for) (.+)|(.+?)\W+(?:present|positive|detected|suspected)",
        re.IGNORECASE,
    ),
}

_ROLES: dict[str, Role] = _by_word({
    "finding": "DCM:121071 DCM:111059 DCM:111015 DCM:111023 DCM:121073 DCM:121077 SCT:404684003 "
    "SCT:116676008 LN:59776-5 LN:18782-3 finding findings aifinding aifindings findingname "
    "findingtype findingcode clinicalfinding diagnosis pathology",
    "result": "DCM:121052 DCM:121402",
    "score": "DCM:111012 DCM:111011 DCM:111013 DCM:111047 DCM:122157",
    "done": "processed aiprocessed analysed analyzed success successful completed "
    "processingsuccessful analysissuccessful analysiscompleted",
    "version": "DCM:111003",
    "scanner": "scanner scannername scannerid stationname acquisitiondevice",
    "accession": "DCM:121022 accession accessionnumber",
    "uid": "DCM:113014 DCM:110180 studyinstanceuid studyuid",
    "other": "DCM:111001 DCM:111002 DCM:111071 DCM:121049 DCM:121058 DCM:121106 DCM:112039 "
    "DCM:111052 DCM:112024 SCT:363698007 SCT:276214006 SCT:272741003 SCT:370129005 age patientage "
    "sex gender site findingsite side algorithm model vendor manufacturer device scanner",
})  # fmt: skip
_CHANCE_WORDS = _set("probability prob confidence conf likelihood certainty")
_SCORE_WORDS = _CHANCE_WORDS | {"score"}
_FLAG_WORDS = _set("flag flagged presence present detected positive")
_FILLERS = _SCORE_WORDS | _FLAG_WORDS | _set(
    "ai algorithm model cad result results res finding findings detection of for the overall "
    "study exam case analysis output prediction predicted classification status value level is "
    "suspected triage outcome assessment impression conclusion observation interpretation max "
    "maximum raw percent processing evaluation qualitative decision label summary report "
    "verdict"
)  # fmt: skip
_ATTRIBUTES = _set(
    "threshold cutoff operating quality laterality location priority urgency comment comments "
    "note notes recommendation disclaimer used administered prior url link language uid id "
    "identifier date time severity category history indication consent pregnant pregnancy "
    "modality technique view procedure reviewed name sensitivity specificity interval observer"
)
_MEASURES = _set(
    "size volume diameter length width height depth area axis distance thickness angle count "
    "number num ratio index fraction percentage stenosis density attenuation extent burden "
    "involvement weight age dose slice slices images frames duration mean median deviation ctr"
)
_EXAMINATIONS = _set(
    "ct cta ctpa mr mri mra xr xray ray cr dx cxr us mg mammo mammogram mammography pet nm "
    "radiograph radiography ultrasound tomography scan chest thorax head brain abdomen pelvis "
    "spine view views"
)


@dataclass(frozen=True, slots=True)
class Name:
    role: Role
    subject: Concept
    """The finding that it speaks of: "Fracture" in "Fracture probability". May be empty."""
    is_bare: bool = False
    """It is only the subject, with no word to say what the value is."""
    is_flag: bool = False
    is_measure: bool = False


def concept(code: str, scheme: str, meaning: str) -> Concept:
    scheme = re.sub(r"[\s_-]", "", scheme.upper())
    return Concept(code.strip(), _SCHEMES.get(scheme, scheme), " ".join(meaning.split()))


@lru_cache(_REMEMBERED)
def outcome_of(value: Concept) -> Outcome | None:
    if value.key in _OUTCOMES:
        return _OUTCOMES[value.key]
    if not (value.code and value.meaning) or value.code == value.meaning:
        return _OUTCOMES.get(name_key(value.name)) or _TERSE.get(value.name.lower())
    said = {_OUTCOMES.get(name_key(text)) for text in (value.code, value.meaning)} - {None}
    return said.pop() if len(said) == 1 else None


@lru_cache(_REMEMBERED)
def said_of(value: Concept) -> tuple[Concept, Outcome] | None:
    """The two halves of a code such as "No pneumothorax"."""
    for outcome, pattern in _SAID_OF.items():
        if found := pattern.fullmatch(value.meaning[:200]):
            return Concept(meaning=capitalised(found[1] or found[2])), outcome
    return None


@lru_cache(_REMEMBERED)
def name_of(name: Concept) -> Name:
    if name.scheme == CHOSEN:
        roles: dict[str, Role] = {"flag": "result", "score": "score", "ignore": "other"}
        return Name(roles[name.code], replace(name, code=""), is_flag=name.code == "flag")
    if role := _ROLES.get(name.key) or _ROLES.get(name_key(name.name)):
        return Name(role, Concept())
    words = set(_words(name.name))
    if "version" in words:
        return Name("other" if words & {"schema", "template", "hl7"} else "version", Concept())
    stem = _stripped(name.name)
    # A score for "No finding" is of no finding; "Type A dissection" is one, but "Nodule type" not.
    if words & _ATTRIBUTES or stem.lower() == "no" or _words(stem)[-1:] == ["type"]:
        return Name("other", Concept())
    # A code that says only "SCORE" is shared by the findings, and so identifies none.
    code = _stripped(name.code)
    subject = Concept(code, name.scheme, capitalised(stem)) if stem else Concept()
    words |= set(_words(name.code))
    role = "score" if words & _SCORE_WORDS else "result"
    is_bare = role == "result" and stem == name.name
    is_measure = bool(words & _MEASURES and not words & _CHANCE_WORDS)
    return Name(role, subject, is_bare, bool(words & _FLAG_WORDS), is_measure)


def analysis_of(order: Concept) -> Concept:
    """What an order was to look for. Empty if it names an examination."""
    is_examination = not order.meaning or set(_words(order.meaning)) & _EXAMINATIONS
    return Concept() if is_examination else name_of(order).subject


def _words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]+", text)]


def _stripped(text: str) -> str:
    """Without the words at either end that say nothing of which finding is meant."""
    spaced = re.sub(r"(?<=[a-z])(?=Score|Prob|Conf|Flag|Result)", " ", text)
    spaced = re.sub(r"\s*[(\[](%|0\W+1(00)?)[)\]]", "", spaced)
    words = list(re.finditer(r"[^\W_]+", spaced))
    kept = [word for word in words if word[0].lower() not in _FILLERS]
    if not kept:
        return ""
    start = 0 if kept[0] is words[0] else kept[0].start()
    return spaced[start : None if kept[-1] is words[-1] else kept[-1].end()]
