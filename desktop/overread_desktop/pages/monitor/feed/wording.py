"""The engine's advice names options of the command line. In the window it names controls."""

import re

_MAP = r'--map (?:"[^"]*"|\S+=COLUMN)'
_REWRITES = (
    (rf"(?:,? as in| with) {_MAP}(?: or {_MAP})?", " under “Read as”"),
    (r"with --ignore(?: COLUMN)?", "by choosing “Not used”"),
    (r"Leave --date-order out, or give --date-order \w+", "Change the choice under “Dates”"),
    (r",? with --date-order day_first(?! or)", " with the day first"),
    (r",? with --date-order month_first(?! or)", " with the month first"),
    (r",? with --date-order \w+(?: or \w+)*", " under “Dates”"),
    (r", with --decimal-mark point or comma", " under “Decimal mark”"),
    (
        r"If a study has a row for each .*corrections\.",
        "Say why under “Rows of one study”.",
    ),
    (r"undo this import and add --repeats parts", "say so under “Rows of one study” on importing"),
    (r"such as --threshold", "such as"),
    (r"add --as-written", "tick “Take accession numbers as written”"),
    (r"(?:use|add) --finding", "fill in “Finding”"),
    (r"Leave --finding out", "Leave “Finding” empty"),
    (r"add --threshold X", "give one on importing, or under About the tool"),
    (r"new --threshold", "new threshold"),
    (r"--threshold", "The threshold"),
    (r"with `overread results exams FILE --positives-only`", "on the Results tab"),
    (r" \(--sheet\)", " under “Sheet”"),
)


def for_window(text: str) -> str:
    for pattern, words in _REWRITES:
        text = re.sub(pattern, words, text)
    return text
