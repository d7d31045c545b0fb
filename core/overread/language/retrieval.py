"""Which of some labelled examples a text is like, by its words and, if possible, its meaning."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from overread.domain.record import Floats

Embed = Callable[[Sequence[str]], Floats]

_SHARE_OF_MEANING = 0.6
_RIDGE = 0.3
_OF_A_WORD, _OF_A_PAIR, _OF_LETTERS = 1.0, 0.5, 0.35


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold().replace("'", "").replace("’", ""))


class Texts:
    """TF-IDF of words, pairs of words and runs of letters, mixed with any embedding."""

    def __init__(self, texts: Sequence[str], embed: Embed | None) -> None:
        self.texts, self._embed = texts, embed
        counted = Counter(feature for text in texts for feature in _features(text))
        self._columns = {feature: at for at, feature in enumerate(counted)}
        self._rarity = {at: 1 + math.log((1 + len(texts)) / (1 + n)) for at, n in counted.items()}
        self._words, self._meanings = self._matrix(texts), embed(texts) if embed else None

    def likeness(self, text: str) -> Floats:
        """From 0 to 1, to each of the texts."""
        meaning = self._embed([text]) if self._embed else None
        return np.asarray(self._mixed(self._matrix([text]), meaning)[0])

    def among_themselves(self) -> Floats:
        return self._mixed(self._words, self._meanings)

    def _mixed(self, words: Any, meanings: Floats | None) -> Floats:
        alike = np.asarray((words @ self._words.T).toarray())
        if meanings is None or self._meanings is None:
            return alike
        near = ((1 + meanings @ self._meanings.T) / 2) ** 4
        return np.asarray(_SHARE_OF_MEANING * near + (1 - _SHARE_OF_MEANING) * alike)

    def _matrix(self, texts: Sequence[str]) -> Any:
        from scipy.sparse import csr_array

        unseen = 1 + math.log(1 + len(self.texts))
        values, columns, ends = [], [], [0]
        for text in texts:
            own = {at: by * self._rarity.get(at, unseen) for at, by in _features(text).items()}
            length = math.hypot(*own.values())
            known = [feature for feature in own if feature in self._columns]
            values += [own[feature] / length for feature in known]
            columns += [self._columns[feature] for feature in known]
            ends.append(len(values))
        return csr_array((values, columns, ends), (len(texts), len(self._columns)), np.float32)


class Examples:
    """Kernel ridge regression, which unlike the nearest example learns what tells labels apart."""

    def __init__(self, examples: Mapping[str, Sequence[str]], embed: Embed | None) -> None:
        self._names = list(examples)
        self._labels = np.array([name for name, own in examples.items() for _ in own])
        self._texts = Texts([text for own in examples.values() for text in own], embed)
        kernel = self._texts.among_themselves()
        wanted = (self._labels[:, None] == self._names).astype(kernel.dtype)
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        self._weights = np.linalg.solve(kernel, wanted)

    def match(self, text: str) -> "Match":
        likeness = self._texts.likeness(text)
        scores = dict(zip(self._names, (likeness @ self._weights).tolist(), strict=True))
        return Match(scores, self._labels, self._texts.texts, likeness)


class Match:
    def __init__(
        self, scores: dict[str, float], labels: Any, texts: Sequence[str], likeness: Floats
    ) -> None:
        self.scores = dict(sorted(scores.items(), key=lambda pair: -pair[1]))
        """About 1 for a text that is plainly of a label, and 0 for one that is not. Best first."""
        self._labels, self._texts, self._likeness = labels, texts, likeness

    def nearest(self, label: str, most: int) -> list[str]:
        order = np.argsort(-self._likeness)
        return [self._texts[at] for at in order[self._labels[order] == label][:most]]


def _features(text: str) -> dict[str, float]:
    words = words_of(text)
    padded = [f" {word} " for word in words]
    runs = (word[at : at + 4] for word in padded for at in range(len(word) - 3))
    return (
        {f"letters{run}": _OF_LETTERS for run in runs}
        | {f"{one}+{other}": _OF_A_PAIR for one, other in pairwise(["", *words])}
        | dict.fromkeys(words, _OF_A_WORD)
    )
