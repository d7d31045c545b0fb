"""Mending slips of the keys, toward the words that matter here."""

import re
import string
from collections import Counter
from collections.abc import Collection, Iterable

from overread.language.retrieval import words_of

_SHORTEST, _SHORTEST_WITHOUT_A_DICTIONARY = 3, 5


class Speller:
    def __init__(self, texts: Iterable[str], dictionary: Collection[str] = ()) -> None:
        self._counts = Counter(word for text in texts for word in words_of(text))
        self._dictionary = dictionary
        self._shortest = _SHORTEST if dictionary else _SHORTEST_WITHOUT_A_DICTIONARY

    @property
    def words(self) -> Collection[str]:
        return self._counts

    def __call__(self, text: str) -> str:
        return re.sub(r"(?<![\w'’])[A-Za-z][a-z]+(?![\w'’])", lambda at: self._mended(at[0]), text)

    def _mended(self, typed: str) -> str:
        word = typed.lower()
        if (
            not self._shortest <= len(word) <= 20
            or word in self._counts
            or word in self._dictionary
        ):
            return typed
        cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        letters = string.ascii_lowercase
        swapped = [a + b[1] + b[0] + b[2:] for a, b in cuts if b[1:]]
        dropped = [a + letter + b for a, b in cuts for letter in letters]
        other = [a + letter + b[1:] for a, b in cuts if b for letter in ("", *letters)]
        for likely in (swapped, dropped, other * (len(word) > 4)):
            if known := [each for each in likely if each in self._counts]:
                return max(known, key=self._counts.__getitem__)
        return typed
