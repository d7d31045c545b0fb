"""Reading from a description which error is worse, and by how much."""

import re
from dataclasses import dataclass

from overread.domain.plan import WorseError


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


_MISS = _any_of(
    r"miss(?:es|ed)?",
    r"missing(?! (?:data|labels?|tags?|images?|values?))",
    r"false[- ](?:negatives?|reassurance)",
    r"overlook\w*|undetected|under-?(?:call|diagnos)\w*|fns?|sensitivity",
)
_FALSE_FLAG = _any_of(
    r"(?:false|wrong|spurious)[- ](?:flag|positive|alarm|alert)s?",
    r"(?:unnecessary|needless|extra|too many) (?:flag|alarm|alert|recall|referral|biops|call)\w*",
    r"over-?(?:call|flag|diagnos|refer)\w*|(?:alarm|alert) fatigue|fps?|specificity",
)
# Wanting a virtue means fearing its error, so praise of one must not be read as tolerance.
_VIRTUE = _any_of("sensitivity", "specificity")
_GRAVE = _any_of(
    r"wors[et]|cost(?:s|ly|lier)?|expensive|danger\w*|harm\w*|hurts?|serious|fatal|kills?|bad",
    r"catastroph\w*|disast\w*|unacceptable|intolerable|outweigh\w*|matters?|critical|crucial",
    r"concern\w*|worr\w*|fear\w*|problem|priorit\w*|important|essential|paramount|care|worth",
    r"avoid\w*|minimi[sz]\w*|maximi[sz]\w*|reduc\w*|prevent\w*|fewer|high|too many|fatigue",
    r"overwhelm\w*|swamp\w*|burden\w*|wast\w*",
)
_TOLERATED = _any_of(
    r"accept(?:able)?|tolera(?:te|ble|ted)|afford|live with|rather|prefer\w*|favou?r",
    r"better|cheap(?:er)?|safer|fine|ok(?:ay)?|harmless|minor",
)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|nobody)\b|n't\b")
_FORBIDDEN = re.compile(r"(?:\b(?:not|no|never|zero|cannot)|n't)(?: (?:want|to|be|any|a|risk))* $")
_EQUAL = _any_of(r"equal(?:ly)?|the same|alike|neither|both|as \w+ as|as much as")
_COMPARISON = _any_of(r"than|over|outweigh\w*|preferable to|prefer|to (?:avoid|prevent)|not as")
_EXCHANGE = _any_of(r"worth|costs?|worse|equals?|as \w+ as|outweigh\w*|rather|to (?:avoid|prevent)")
_FRACTION = _any_of(r"(?:half|third|quarter|fifth|tenth|nowhere near|not nearly|hardly) as")
_SENTENCE_END = re.compile(r"[;!?\n]|\.(?!\d)")
_CLAUSE_END = re.compile(r",(?!\d{3})|\b(?:but|whereas|while|although|though|so|and|even if)\b")

_NUMBER_WORDS = {
    **{"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8},
    **{"nine": 9, "ten": 10, "fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50},
    **{"hundred": 100, "thousand": 1000},
}
_NUMBER = rf"(?<![\w.,-])(\d+(?:,\d{{3}})*(?:\.\d+)?k?|{'|'.join(_NUMBER_WORDS)})"
_TIMES = re.compile(rf"{_NUMBER}[ -]?(?:times\b|x\b|×|fold\b)")
_COUNT_BEFORE = re.compile(rf"{_NUMBER} (?:more |extra )?$")
_PRICE_AFTER = re.compile(rf"(?:[£$€] ?|\bcosts? (?:us |about |around )*){_NUMBER}(?![\w%])")
_COST_LIMIT = 1000.0


@dataclass(frozen=True)
class ErrorCosts:
    worse: WorseError
    miss_cost: float | None = None
    """How many false flags one miss is worth, where the description gives figures."""


def mentions_errors(text: str) -> bool:
    return bool(_MISS.search(text.lower()) or _FALSE_FLAG.search(text.lower()))


def read_error_costs(context: str) -> ErrorCosts | None:
    """None when the description does not say, or contradicts itself."""
    text = context.lower().replace("’", "'").replace("twice", "2 times")
    sentences = [" ".join(sentence.split()) for sentence in _SENTENCE_END.split(text)]
    clauses = [clause for sentence in sentences for clause in _CLAUSE_END.split(sentence)]
    # A direct comparison outranks a remark about one error alone.
    for readings in (
        [_compare(clause) for clause in clauses],
        [_compare_prices(clauses)],
        [ErrorCosts("equal") for sentence in sentences if _calls_them_equal(sentence)],
        [_judge_one(clause) for clause in clauses],
    ):
        if found := [reading for reading in readings if reading]:
            if len({reading.worse for reading in found}) > 1:
                return None
            return max(found, key=lambda reading: reading.miss_cost is not None)
    return None


def _compare(clause: str) -> ErrorCosts | None:
    miss, false_flag = _MISS.search(clause), _FALSE_FLAG.search(clause)
    if not (miss and false_flag):
        return None
    miss_first = miss.start() < false_flag.start()
    first, second = (miss, false_flag) if miss_first else (false_flag, miss)
    wording = clause[: second.start()]
    first_count, second_count = (_count_before(clause, error) for error in (first, second))
    # "One miss is worth ten false flags", but not "we had 40 misses and 10 false flags".
    if first_count != second_count and _EXCHANGE.search(wording):
        ratio = second_count / first_count
        return _priced(ratio if miss_first else 1 / ratio)

    times = _TIMES.search(wording)
    negated = bool(_NEGATION.search(wording))
    if _FRACTION.search(wording):
        return ErrorCosts("false_flag" if miss_first else "miss")
    if not (times or _COMPARISON.search(wording) or (negated and _EQUAL.search(wording))):
        return ErrorCosts("equal") if _EQUAL.search(wording) else None
    if negated and re.search(r"(?:\bno|\bnot|n't) (?:any )?(?:worse|more|better|less)", wording):
        return ErrorCosts("equal")
    lead, between = clause[: first.start()], clause[first.end() : second.start()]
    avoids_first = re.search(r"\b(?:avoid|prevent|minimi[sz]|reduc|fewer)", lead)
    tolerates_first = _TOLERATED.search(f"{lead} {between.replace('rather than', '')}")
    reversals = [
        bool(tolerates_first and not avoids_first and not _VIRTUE.match(first.group())),
        bool(re.search(r"\b(?:less(?:er)?|smaller|lower|milder)\b", wording)),
        negated,
    ]
    miss_worse = miss_first == (sum(reversals) % 2 == 0)
    if times and (factor := _number(times[1])) > 0:
        return _priced(factor if miss_worse else 1 / factor)
    return ErrorCosts("miss" if miss_worse else "false_flag")


def _compare_prices(clauses: list[str]) -> ErrorCosts | None:
    def price(error: re.Pattern[str]) -> float:
        for clause in clauses:
            named = error.search(clause)
            if named and (amount := _PRICE_AFTER.search(clause, named.end())):
                return 0.0 if _TIMES.search(clause) else _number(amount[1])
        return 0.0

    miss, false_flag = price(_MISS), price(_FALSE_FLAG)
    return _priced(miss / false_flag) if miss and false_flag else None


def _calls_them_equal(sentence: str) -> bool:
    both = (_MISS.search(sentence) and _FALSE_FLAG.search(sentence)) or "error" in sentence
    equal = re.search(r"\b(?:equal(?:ly)?|the same|alike|neither)\b", sentence)
    return bool(both and equal and not _NEGATION.search(sentence))


def _judge_one(clause: str) -> ErrorCosts | None:
    miss, false_flag = _MISS.search(clause), _FALSE_FLAG.search(clause)
    named = miss or false_flag
    if not named or (miss and false_flag):
        return None
    negated = bool(_NEGATION.search(clause))
    lessened = bool(re.search(r"\b(?:less|little|least)\b", clause))
    if _VIRTUE.match(named.group()):
        if not (_GRAVE.search(clause) or re.search(r"\b(?:prefer|favou?r)", clause)):
            return None
        feared = negated == lessened
    elif _FORBIDDEN.search(clause[: named.start()]) or re.search(r"\bnot be missed", clause):
        feared = True
    elif _TOLERATED.search(clause) and not re.search(r"\b(?:avoid|fewer)", clause):
        feared = negated != lessened
    elif _GRAVE.search(clause):
        feared = negated == lessened
    else:
        return None
    return ErrorCosts("miss" if feared == bool(miss) else "false_flag")


def _count_before(clause: str, error: re.Match[str]) -> float:
    count = _COUNT_BEFORE.search(clause[: error.start()])
    return (_number(count[1]) if count else 0) or 1


def _number(text: str) -> float:
    if text in _NUMBER_WORDS:
        return _NUMBER_WORDS[text]
    value = float(text.replace(",", "").removesuffix("k")) * (1000 if text.endswith("k") else 1)
    return min(value, 1e12)


def _priced(miss_cost: float) -> ErrorCosts:
    cost = float(f"{min(max(miss_cost, 1 / _COST_LIMIT), _COST_LIMIT):.4g}")
    return ErrorCosts("equal" if cost == 1 else "miss" if cost > 1 else "false_flag", cost)
