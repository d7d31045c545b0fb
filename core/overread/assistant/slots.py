"""A skill's arguments, read from a request. Nothing here is made up by a language model."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import PureWindowsPath
from typing import Any

from overread.assistant import terms
from overread.assistant.mentions import Mentions, suffix_of
from overread.assistant.skills import Skill, phrases
from overread.assistant.subjects import Subjects
from overread.assistant.world import World, terms_of

_LISTS = ("subgroup", "remedy", "view")
_WHOLE_NUMBERS = ("limit", "slice", "steps", "flagged", "unflagged", "to", "baseline_weeks")
_WORDS = ("context", "text", "note", "reason")


@dataclass(frozen=True)
class Filled:
    arguments: dict[str, Any]
    missing: tuple[str, ...]
    assumed: tuple[str, ...]
    unused: int
    """How many of the names and files in the request have no place in it."""


def fill(skill: Skill, said: Mentions, world: World, settled: dict[str, Any]) -> Filled:
    reader = _Reader(skill, said, world, dict(settled))
    for field in (*skill.needs, *skill.takes):
        if field == "subject":
            reader.read_subject()
        elif field not in reader.found and (value := reader.read(field)):
            reader.found[field] = value
    found = reader.found
    subject = {"subject"} if found.keys() & {"model", "tool"} else set()
    missing = [field for field in skill.needs if field not in {*found, *subject}]
    missing += ["data"] * ("subject" in skill.needs and "model" in found and "data" not in found)
    used = {str(value) for value in found.values()}
    used |= {
        at for run in world.runs if run.id in used for at in (run.subject or "", run.data or "")
    }
    named = [*(thing.name for thing in said.things), *said.paths, *filter(None, [said.case])]
    guessed = (*reader.subjects.assumed, *reader.subjects.described, *said.misspelt)
    assumed = tuple(dict.fromkeys(at for at in guessed if at in used))
    return Filled(found, tuple(missing), assumed, sum(each not in used for each in named))


def read_argument(skill: Skill, field: str, said: Mentions, world: World) -> Any:
    """From the reply to a question, where nothing may be assumed."""
    kind, reader = skill.kind_of(field), _Reader(skill, said, world, {})
    if kind.startswith("run") or kind == "new_name":
        return said.run
    if kind == "subject" or kind.endswith("data"):
        stated = reader.subjects.stated(*(("model", "tool") if kind == "subject" else ("data",)))
        return stated[0].name if stated else None
    if kind.startswith("out"):
        return next(iter(said.paths), None)
    value = said.case if kind == "case" else reader.read(field)
    return None if reader.subjects.assumed else value


class _Reader:
    def __init__(self, skill: Skill, said: Mentions, world: World, found: dict[str, Any]) -> None:
        self.skill, self.said, self.world, self.found = skill, said, world, found
        self.subjects = Subjects(said, world)

    def read(self, field: str) -> Any:
        kind, _, detail = self.skill.kind_of(field).partition(".")
        needed, known = field in self.skill.needs, phrases()
        if kind in _WORDS:
            return self.said.text if kind in ("note", "reason") else self.said.without_files
        if kind == "file":
            return self._path(detail)
        if kind in ("out", "report"):
            return self._out(detail if kind == "out" else "pdf", needed)
        if kind == "run":
            return self.subjects.run(detail)
        if own := getattr(self, f"_{kind}", None):
            before = len(self.subjects.assumed)
            value = own()
            # What is merely open, or the only one, must not narrow a job that can do without.
            return value if needed or len(self.subjects.assumed) == before else None
        if kind in known.flags:
            return bool(terms.affirmed(known.flags[kind], self.said.plain))
        value = terms.choice(kind, self.said.plain) if kind in known.choices else self._value(kind)
        if value and kind in _WHOLE_NUMBERS:
            return int(value)
        return [value] if value and kind in _LISTS else value

    def read_subject(self) -> None:
        """A vendor's tool, or a model with its old and any new data."""
        if "tool" in self.found:
            return
        name = self.found.get("model") or self.subjects.tool(any_kind=True) or self.subjects.model()
        if (thing := self.world.named(name)) and not thing.has_weights:
            self.found["tool"] = name
        elif thing:
            self.found["model"] = name
            old, new = self.subjects.data_pair(name)
            stated = [at.name for at in self.subjects.stated("data")]
            is_new = len(stated) > 1 or terms.search(r"new(er)?\b|declin|drop", self.said.plain)
            if new and (is_new or self.skill.name == "recover"):
                self.found = {"data": old, "new_data": new} | self.found
            elif data := self.subjects.data(name):
                self.found.setdefault("data", data)

    def _value(self, kind: str) -> str | None:
        texts = (self.said.text, self.said.plain, terms.with_digits(self.said.plain))
        look = terms.affirmed if kind.endswith("_age") else terms.search
        found = (look(at, text) for at in phrases().values[kind] for text in texts)
        return next((at[1].strip() for at in found if at), None)

    def _path(self, kind: str) -> str | None:
        free = [at for at in self.said.paths if at not in self.found.values()]
        if kind in ("gguf", "mmproj"):
            free = [at for at in free if ("mmproj" in at.lower()) == (kind == "mmproj")]
        suffixes = phrases().suffixes.get(kind.replace("mmproj", "gguf"), ("",))
        return next((at for at in free if suffix_of(at) in suffixes), None)

    def _out(self, suffix: str, needed: bool) -> str | None:
        suffix = f".{suffix}" * bool(suffix)
        free = [at for at in self.said.paths if at not in self.found.values()]
        if (given := next((at for at in free if suffix_of(at) == suffix), None)) or not needed:
            return given
        if other := [at for at in free if suffix_of(at) and at == free[-1]]:
            return other[0]  # For the operation to refuse, and not for another to be made up.
        stem = f"overread-{self.skill.name.replace(' ', '-')}-{date.today()}"
        if folder := self._folder():
            return f"{folder.rstrip('/')}/{stem}{suffix}"
        return str(self.world.free_path(stem, suffix))

    def _folder(self) -> str | None:
        return self._path("folder") or (
            self._path("zip") if self.skill.name == "data add" else None
        )

    def _model(self) -> str | None:
        return None if "file" in self.found else self.subjects.model()

    def _against(self) -> str | None:
        named = self.subjects.stated("model", "candidate")
        own = self.world.named(self.found.get("model"))
        like = [at for at in self.world.of_kind("model", "candidate") if own and own.suits(at)]
        for offered in (named, like):
            if len(others := [at.name for at in offered if at != own]) == 1:
                return others[0]
        return None

    def _tool(self) -> str | None:
        return self.subjects.tool()

    def _any_tool(self) -> str | None:
        new = self._value("new_name") if self.skill.name == "results import" else None
        stated = [at.name for at in self.subjects.stated("tool", "model")]
        return next(iter(stated), new) or self.subjects.tool(any_kind=True)

    def _candidate(self) -> str | None:
        return self.subjects.candidate()

    def _subject_name(self) -> str | None:
        return self.found.get("model") or self.found.get("tool")

    def _data(self) -> str | None:
        return self.subjects.data(self._subject_name())

    def _old_data(self) -> str | None:
        if self.skill.name == "drift" and len(self.subjects.stated("data")) < 2:
            return None
        return self.subjects.data_pair(self._subject_name())[0]

    def _new_data(self) -> str | None:
        return self.subjects.data_pair(self._subject_name())[1]

    def _current_data(self) -> str | None:
        return self._new_data() if self.subjects.stated("data")[1:] else self._data()

    def _case(self) -> str | None:
        focus, is_one = self.world.focus, "case" in self.skill.needs
        points = terms.search(r"(this|that|it|here)\b(?! (data|set|model))", self.said.plain)
        same = self.found.get("data", focus.data) == focus.data
        # An image that is named but not found must not turn into the one that is open.
        images = phrases().suffixes["image"]
        names_one = re.search(r"\d{3}", self.said.plain) or any(
            suffix_of(at) in images
            and at not in self.found.values()
            and self.skill.name != "segment"
            for at in self.said.paths
        )
        if self.said.case or names_one or not (same and focus.case and (is_one or points)):
            return self.said.case
        self.subjects.described.append(focus.case)
        return focus.case

    def _split(self) -> str | None:
        """As the data set spells it: "val" for "validation"."""
        said = self._value("split")
        own = [
            at
            for it in self.world.of_kind("data")
            for at in it.splits
            if it.name == self.found.get("data")
        ]
        alike = (at for at in own if said and at[:3].lower() == said[:3].lower())
        return said if said in own else next(alike, said)

    def _threshold(self) -> list[str]:
        return [value.replace(",", ".")] if (value := self._value("threshold")) else []

    def _versions(self) -> list[str]:
        """The older first, whichever is named first."""
        found = [self._value(at) for at in ("reference_version", "current_version")]
        return sorted(filter(None, found), key=lambda at: [*map(int, re.findall(r"\d+", at))])

    def _reference_version(self) -> str | None:
        return next(iter(self._versions()), None)

    def _current_version(self) -> str | None:
        return next(iter(self._versions()[1:]), None)

    def _finding(self) -> str | None:
        thing, said = self.world.named(self._subject_name()), terms_of(self.said.plain)
        findings = thing.findings if thing else ()
        named = [at for at in findings if terms_of(at) and terms_of(at) <= said]
        return named[0] if len(named) == 1 and findings[1:] else None

    def _modality_of_the_model(self) -> str | None:
        thing = self.world.named(self.found.get("model"))
        return thing.modality if thing else None

    def _shift(self) -> list[str]:
        if self.skill.name == "audit" and terms.is_a_complaint(self.said.plain):
            return []
        return terms.shifts_in(self.said.plain, self._modality_of_the_model())

    def _one_shift(self) -> str | None:
        return next(iter(self._shift()), None)

    def _scenario(self) -> list[str]:
        return terms.scenarios_in(self.said.plain)

    def _metric(self) -> list[str]:
        return terms.metrics_in(self.said.plain)

    def _require(self) -> list[str]:
        return terms.criteria_in(self.said.plain)

    def _from_audit(self) -> str | None:
        wanted = "new_data" not in self.found and terms.search("audit", self.said.plain)
        own = (at for at in self.world.runs if at.subject == self.found.get("model"))
        return next((at.id for at in own if at.operation == "audit"), None) if wanted else None

    def _architecture(self) -> str:
        return re.sub(r"[ -]", "", self._value("architecture") or "resnet18").lower()

    def _date(self) -> str | None:
        days = {"today": 0, "this morning": 0, "yesterday": 1, "last night": 1}
        ago = next((at for word, at in days.items() if word in self.said.plain.lower()), None)
        return self._value("date") or (None if ago is None else str(date.today() - timedelta(ago)))

    def _new_name(self) -> str:
        if (given := self._value("new_name")) and given not in " ".join(self.said.paths).split():
            return given
        source = self.found.get("file") or self.found.get("folder")
        stem = PureWindowsPath(source).stem if source else self._subject_name()
        suffix = "-repaired" * (self.skill.name == "repair")
        return self.world.free_name((stem or f"{self.found.get('data', 'new')}-model") + suffix)
