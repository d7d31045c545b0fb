"""What a table's column holds, where that makes it unfit to divide studies by."""

import re
from collections.abc import Collection

from overread.tables import vocabulary
from overread_models.card import name_key

IDENTIFIES = "could identify a patient"
LABELS = "holds the labels"
DATES = "holds dates"
PEOPLE = "names people"
_LONGEST_VALUE = 40
_MOST_WORDS = 5
_PERSONAL = re.compile(
    r"(patients?|pt|pat|subject|person|first|last|sur|given|family|fore|full|vor|nach)?name"
    r"|(patient|pt|subject|person|participant)(id|identifier|key|code|no|number|initials)"
    r".*|.*(birthda|ofbirth|address|postcode|postalcode|zipcode|phone|email).*"
    r"|dob|zip|ssn|nhs(no|number)?|initials|pid|nom|nombre"
)
_BY_WORD = {
    word: reason
    for reason, words in {
        "holds identifiers": "id ids uid uuid mrn accession name initials index idx key hash "
        "unnamed",
        PEOPLE: "doctor physician radiologist referrer reader annotator labeller labeler "
        "operator technologist radiographer clinician consultant surgeon author by attending "
        "resident signed signer reporter referring requester requestor provider pathologist "
        "sonographer gp dr",
        "holds file names": "file filename path url mask segmentation",
        DATES: "date datetime timestamp dob",
        "holds free text": "comment comments note notes remark remarks report text impression "
        "narrative conclusion",
        "is the split": "split fold partition",
        "looks like a model's output": "pred predicted prediction prob probability score logit "
        "confidence output flag flagged ai correct error",
    }.items()
    for word in words.split()
}
_IMPERSONAL = re.compile(
    "scanner|station|device|detector|machine|manufacturer|vendor|room|site|hospital|institution"
    "|cent(re|er)|department|ward|protocol|exposure|deviation|mass"
)
_DATE = re.compile(
    r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}.*|(19|20)\d\d[01]\d[0-3]\d"
    r"|(\d\d?\w{0,2} [^\W\d]{3,9}|[^\W\d]{3,9} \d\d?\w{0,2}),? (19|20)\d\d.*"
)
# "DR Room 1" is a digital radiography unit.
_PERSON = re.compile(r"(Dr|Prof|Mr|Mrs|Ms|Miss)\.? \D+|[^\W\d][^\d^]*\^\D+|\D+, M\.?D\.?")
_FILE = re.compile(r".*(\\|/.*/|\.[A-Za-z]{2,5}$).*")


def identifies(column: str) -> bool:
    """Such a column is refused even when it is asked for."""
    key = name_key(column)
    named = key in vocabulary.PATIENT_COLUMNS or vocabulary.is_join_column(column)
    return named or bool(_PERSONAL.fullmatch(key))


def unfit_name(column: str, label_names: Collection[str]) -> str | None:
    key = name_key(column)
    if key in vocabulary.CLASS_COLUMNS - {"category"} or key in map(name_key, label_names):
        return LABELS
    if identifies(column):
        return IDENTIFIES
    words = set(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).casefold()))
    if any(map(_IMPERSONAL.fullmatch, words)):
        words -= {"id", "name", "index"}
    return next((reason for word, reason in _BY_WORD.items() if word in words), None)


def unfit_values(values: Collection[str]) -> str | None:
    """`values` are distinct, and none is blank."""
    if mostly_dates(values):
        return DATES
    if 2 * sum(bool(_FILE.fullmatch(value[-200:])) for value in values) > len(values):
        return "holds file names"
    if any(len(at) > _LONGEST_VALUE or len(at.split()) > _MOST_WORDS for at in values):
        return "holds free text"
    return PEOPLE if names_people(values) else None


def names_people(values: Collection[str]) -> bool:
    return 2 * sum(bool(_PERSON.fullmatch(value[:200])) for value in values) > len(values)


def mostly_dates(values: Collection[str]) -> bool:
    return 2 * sum(bool(_DATE.fullmatch(value)) for value in values) > len(values)
