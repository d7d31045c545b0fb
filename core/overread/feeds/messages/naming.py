"""One name for each finding, and which findings a report means when it names none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from overread.domain.messages import Concept, FindingCodes, Report, Statement
from overread.domain.results import ONLY_FINDING
from overread_models.card import name_key


class Names:
    """A code keeps the first name that it had. Different codes with one name are one finding."""

    def __init__(self, reports: Sequence[Report], known: Iterable[str], codes: FindingCodes):
        self._by_code = dict(codes.names)
        self._by_key = {_key(name): name for name in known}
        named = Counter(at.finding for each in reports for at in each.statements if at.finding.name)
        unnamed = [each for each in reports if any(map(_is_unnamed_result, each.statements))]
        # Otherwise a result without a name is the "no findings" of a tool that names its findings.
        is_nameless = bool(unnamed) or not (named or self._by_key)
        self._by_order = codes.named_by_order or (
            is_nameless and any(each.order.name for each in reports if _has_unnamed(each))
        )
        if self._by_order:
            named += Counter(at.order for at in reports if at.order.name and _has_unnamed(at))
        for finding in sorted(named, key=lambda at: (not self.has(at), not at.meaning, -named[at])):
            self._add(finding)
        lacks_name = any(_has_unnamed(each) and not self._ordered(each) for each in reports)
        if is_nameless and lacks_name and len(self._by_key) != 1:
            self._by_key.setdefault(ONLY_FINDING, ONLY_FINDING)
        self.codes = codes.model_copy(
            update={"names": self._by_code, "named_by_order": self._by_order}
        )

    @property
    def all(self) -> list[str]:
        return list(self._by_key.values())

    def has(self, finding: Concept) -> bool:
        return finding.key in self._by_code or _key(finding.name) in self._by_key

    def of(self, finding: Concept) -> str:
        return self._by_code.get(finding.key) or self._by_key[_key(finding.name)]

    def meant_by(self, report: Report) -> list[str]:
        """The findings of which a report speaks when it says "failed" or "no findings"."""
        return self._ordered(report) or self.all

    def named(self, report: Report) -> list[tuple[str, Statement]]:
        pairs = []
        for said in report.statements:
            said = said if said.version else replace(said, version=report.version)
            if said.finding.name:
                pairs.append((self.of(said.finding), said))
            elif ONLY_FINDING in self._by_key and not self._ordered(report):
                pairs.append((ONLY_FINDING, said))
            else:
                pairs += [(name, said) for name in self.meant_by(report)]
        return pairs

    def _ordered(self, report: Report) -> list[str]:
        return [self.of(report.order)] if report.order.name and self.has(report.order) else []

    def _of_bare_code(self, finding: Concept) -> str:
        """A short message, such as one of failure, may give a code without its scheme."""
        if finding.scheme or finding.meaning not in ("", finding.code):
            return ""
        names = {to for key, to in self._by_code.items() if key.partition(":")[2] == finding.code}
        return names.pop() if len(names) == 1 else ""

    def _add(self, finding: Concept) -> None:
        name = self._by_code.get(finding.key) or self._of_bare_code(finding) or finding.name
        name = self._by_key.setdefault(_key(name), name)
        if finding.key:
            self._by_code[finding.key] = name


def _key(name: str) -> str:
    return name_key(name) or name


def _has_unnamed(report: Report) -> bool:
    return any(not said.finding.name for said in report.statements)


def _is_unnamed_result(said: Statement) -> bool:
    """One that cannot be true of every finding at once."""
    is_scored = said.score is not None and said.outcome is None
    return not said.finding.name and (said.outcome == "present" or is_scored)
