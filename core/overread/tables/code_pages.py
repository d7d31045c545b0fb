"""Which code page a table is in. A table has few words to judge by, and many digits."""

import locale
import re
from collections.abc import Iterable

from charset_normalizer import from_bytes

from overread.tables.vocabulary import ANSWER_WORDS

WESTERN = "cp1252"
_LATIN = ["cp1250", "cp1254", "cp1257", "cp850", "mac_roman"]
_ALPHABETS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874"]
_EAST_ASIAN = ["cp932", "cp936", "cp949", "cp950"]
_ENOUGH_WORDS = 500
_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*[\x80-\xff][\x40-\xff]*")
"""The second byte of an East Asian character may be any from @ upwards."""
_NOT_WESTERN = re.compile(
    r"[\ufffd\u02c6\u02dcƒŸ¤¦¨¬¯\u00b8]|[^\W\d][¡-³¶-¿‡‰†„™][^\W\d]|[A-Za-z]”[a-zà-ÿ]|[a-z‰][ŠŽ]"
)


def guess_code_page(lines: Iterable[bytes]) -> str:
    """`lines` are those that are not UTF-8."""
    words: dict[bytes, None] = {}
    for line in lines:
        words |= dict.fromkeys(_WORD.findall(line))
        if len(words) > _ENOUGH_WORDS:
            break
    others = _LATIN + _ALPHABETS + _EAST_ASIAN
    for page in [WESTERN, *others]:
        if any(word.decode(page, errors="replace").casefold() in ANSWER_WORDS for word in words):
            return page
    sample = b" ".join(words)[:100_000]
    # On Windows, the table was most likely saved in this computer's own code page.
    if (own := locale.getencoding()) in others and _likely(sample, own):
        return own
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    is_latin = 2 * in_runs < len(re.findall(rb"[\x80-\xff]", sample))
    if is_latin and not _NOT_WESTERN.search(sample.decode(WESTERN, errors="replace")):
        return WESTERN
    for group in (_LATIN if is_latin else [], _ALPHABETS + _EAST_ASIAN):
        if pages := [page for page in group if _likely(sample, page)]:
            guess = from_bytes(sample, cp_isolation=pages, threshold=1.0).best()
            return guess.encoding if guess else pages[0]
    return _LATIN[0] if is_latin else _ALPHABETS[0]


def _likely(sample: bytes, page: str) -> bool:
    """Most of it reads as words: letters, with capitals where people put them."""
    if page in _EAST_ASIAN:
        # Each of these decodes nearly any bytes, but another's text only as rare characters.
        rare = {"cp932": "[\uff61-\uff9f]", "cp949": "[\u4e00-\u9fff]"}.get(page, "\ufffd")
        core = {"cp936": "gb2312", "cp949": "euc_kr"}.get(page, page)
        text = sample.decode(core, errors="replace")
        return 20 * len(re.findall(f"{rare}|[\ufffd\ue000-\uf8ff]", text)) < len(text)
    spaced = re.findall(r"[^\s_|–—№°]+", sample.decode(page, errors="replace"))
    words = [word.strip("«»„“”") for word in spaced]
    odd = sum(
        not (word.isalpha() and (word.isupper() or word[1:] == word[1:].lower())) for word in words
    )
    return 5 * odd < len(words)
