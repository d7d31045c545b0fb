"""A message's segments, gathered by the order (OBR) that they belong to."""

import re
from dataclasses import dataclass, field

from overread.feeds.messages.hl7_syntax import Segment

_PLACE = re.compile(r"([A-Z][A-Z0-9]{2})[-.](\d{1,2})(?:[-.]([1-9]\d?))?", re.ASCII)


@dataclass
class Order:
    segments: dict[str, Segment]
    """The message's, the patient's and its own, by name."""
    values: list[Segment] = field(default_factory=list)

    def get(self, name: str, number: int, component: int = 1) -> str:
        if name == "OBX":
            return next(filter(None, (obx.get(number, component) for obx in self.values)), "")
        return self.segments[name].get(number, component) if name in self.segments else ""

    def at(self, place: str) -> str:
        """Such as OBR-3 or PV1-3.4."""
        found = _PLACE.fullmatch(place.upper())
        return self.get(found[1], int(found[2]), int(found[3] or 1)) if found else ""


def is_place(text: str) -> bool:
    return bool(_PLACE.fullmatch(text.upper()))


def orders_of(segments: list[Segment]) -> list[Order]:
    orders: list[Order] = []
    above: dict[str, Segment] = {}
    current = None
    for segment in segments:
        name = segment.name
        if name == "PID":
            above, current = {at: above[at] for at in ("MSH", "SFT") if at in above}, None
        if name == "OBR":
            orders.append(current := Order(above | {name: segment}))
            above = {at: each for at, each in above.items() if at not in ("ORC", "IPC", "ZDS")}
        elif name == "OBX":
            # Before any OBR, it is of the patient: a weight, say.
            if current:
                current.values.append(segment)
        elif current and (name in ("IPC", "TQ1") or name.startswith("Z")):
            current.segments.setdefault(name, segment)
        else:
            above.setdefault(name, segment)
    return orders
