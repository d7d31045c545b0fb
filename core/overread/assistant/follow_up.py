"""Answering a question on a finished run, from its facts alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from overread.assistant import terms
from overread.assistant.facts import Fact
from overread.assistant.sentence_check import supporting_fact
from overread.domain import catalogue
from overread.domain.conversation import Sentence
from overread.domain.wording import join
from overread.language.errors import UnusableReply
from overread.language.model import LanguageModel, Message
from overread.language.retrieval import Embed, Texts
from overread_resources import read_toml

_EMBEDDED, _TOLD, _LONGEST_TO_REWORD, _TOKENS = 48, 3, 260, 90
_NEAR_THE_BEST = 0.75


@dataclass(frozen=True)
class Answer:
    sentences: tuple[Sentence, ...]
    withheld: int = 0


def answer(
    question: str,
    facts: Sequence[Fact],
    run: str,
    modality: str | None,
    model: LanguageModel | None,
    embed: Embed | None,
) -> Answer:
    shifts = [catalogue.shift(at).title for at in terms.shifts_in(question, modality)]
    metrics = [catalogue.metric(at).title for at in terms.metrics_in(question)]
    for titles in filter(None, (shifts, metrics)):
        facts = [at for at in facts if any(title.lower() in at.text.lower() for title in titles)]
        if not facts:
            return Answer((Sentence(text=f"I find nothing on {join(metrics + shifts)} there."),))
    told = _likest(question, facts, embed)
    own = {fact.text for fact in facts if fact.is_own_words}
    shown = [text for text in told if text in own]
    written = _written(question, shown, model) if model else ""
    source = supporting_fact(written, shown)
    rest = tuple(Sentence(text=text, run=run) for text in told if text != source)
    if source:
        return Answer((Sentence(text=written, run=run, by="language_model"), *rest))
    return Answer(rest, withheld=int(bool(written)))


def _likest(question: str, facts: Sequence[Fact], embed: Embed | None) -> list[str]:
    for most, by in ((_EMBEDDED, None), (_TOLD, embed)):
        likeness = Texts([fact.text for fact in facts], by).likeness(question)
        cued = Texts([fact.cue or "other" for fact in facts], by).likeness(question)
        likeness = likeness + cued + 0.02 * np.array([fact.leads for fact in facts])
        order = np.argsort(-likeness, kind="stable")[:most]
        facts, likeness = [facts[at] for at in order], likeness[order]
    near = likeness >= _NEAR_THE_BEST * likeness[0]
    return [fact.text for fact, is_near in zip(facts, near, strict=True) if is_near]


def _written(question: str, facts: Sequence[str], model: LanguageModel) -> str:
    if not (short := [fact for fact in facts if len(fact) <= _LONGEST_TO_REWORD]):
        return ""
    prompt = read_toml("prompts/assistant.toml")["answering"]
    messages = [Message("system", prompt["instruction"])]
    for asked, answered in prompt["examples"]:
        messages += [Message("user", asked), Message("assistant", answered)]
    asked = "\n".join([*(f"Fact: {fact}" for fact in short), f"Question: {question[:400]}"])
    try:
        return model.write([*messages, Message("user", asked)], _TOKENS)
    except UnusableReply:
        return ""
