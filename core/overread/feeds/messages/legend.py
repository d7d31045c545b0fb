"""Which codes were read as which findings, for the user to confirm."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from overread.domain.messages import Choices, Report
from overread.feeds.mapping import Guess
from overread.feeds.messages.choices import BETWEEN_CODES
from overread.feeds.messages.tabulating import Row
from overread.tables.table import Table
from overread_models.card import name_key

_EXAMPLES = 3
_MOST_UNUSED = 30


@dataclass(frozen=True)
class Legend:
    mapping: dict[str, str]
    """In the form that --map takes."""
    examples: dict[str, list[str]]
    """Some values of each code. One that was not used has none."""

    @property
    def unused(self) -> tuple[str, ...]:
        return tuple(code for code in self.examples if code not in self.mapping.values())

    def as_guess(self, name: str) -> Guess:
        """With the codes for columns, which is how the window lets a mapping be changed."""
        return Guess(Table(name, "", (), self.examples), self.mapping)


def legend_of(rows: Sequence[Row], reports: Sequence[Report], choices: Choices) -> Legend:
    used = {key for report in reports for key in report.choices_used}
    chosen = [choice for key, choice in choices.concepts.items() if key in used]
    places = {report.numbers[0][0]: None for report in reports if report.numbers}
    mapping = {"accession": ", ".join(places)} if places else {}
    mapping |= {name: place for name, place in choices.places.items() if place in used}
    by_finding: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_finding[row.finding].append(row)
    examples = {}
    for finding, own in by_finding.items():
        codes = [at.text for at in chosen if name_key(at.finding) == name_key(finding)]
        concepts = dict.fromkeys(row.said.finding for row in own if row.said.finding.name)
        codes += [at.label for at in concepts if at.code or not codes]
        orders = (row.report.order.label for row in own if row.report.order.name == finding)
        is_unnamed = any(row.said in row.report.statements for row in own[:100]) and not codes
        codes += [next(orders, own[0].said.finding.label)] if is_unnamed else []
        if code := BETWEEN_CODES.join(dict.fromkeys(codes)):
            needs_threshold = any(row.said.outcome is None for row in own)
            mapping[f"{'score' if needs_threshold else 'flag'}:{finding}"] = code
            examples[code] = list(dict.fromkeys(map(_value, own[:100])))[:_EXAMPLES]
    unread = dict.fromkeys(at.label for report in reports for at in report.unread if at.name)
    unused = [*(at.text for at in chosen if at.kind == "ignore"), *unread]
    examples |= {code: [] for code in unused[:_MOST_UNUSED] if code not in examples}
    return Legend(mapping, examples)


def _value(row: Row) -> str:
    score = "" if row.said.score is None else f"{row.said.score:g}"
    return f"{row.said.outcome or ''} {score}".strip()
