"""What the ORU messages of a file report."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from overread.domain.messages import Choices, Concept, Harvest, Outcome, Report, Stage, Study
from overread.feeds.messages.choices import taught
from overread.feeds.messages.hl7_orders import Order, is_place, orders_of
from overread.feeds.messages.hl7_syntax import (
    BadMessage,
    Frame,
    Segment,
    header_of,
    read_segments,
    read_time,
    split_messages,
)
from overread.feeds.messages.observations import Observation, Quantity
from overread.feeds.messages.statements import fact, read_observations
from overread.feeds.messages.vocabulary import analysis_of, concept

_STAGES: dict[str, Stage] = {
    "C": "corrected",
    "M": "corrected",
    "P": "preliminary",
    "R": "preliminary",
}
_ORDER_STAGES: dict[str, Stage] = {**_STAGES, "A": "preliminary"}
_VALUE_STAGES: dict[str, Stage] = {
    **_STAGES,
    "S": "preliminary",
    "A": "corrected",
    "F": "final",
    "U": "final",
}
_WITHHELD: dict[str, Outcome] = {"X": "failed", "D": "cancelled", "W": "cancelled"}
_AWAITED = ("I", "O", "N")
_MARKS: dict[str, Outcome] = {
    **dict.fromkeys(("A", "AA", "H", "HH", "POS", "DET"), "present"),
    **dict.fromkeys(("N", "NEG", "ND"), "absent"),
    **dict.fromkeys(("IND", "E"), "indeterminate"),
}
_CODED = ("CE", "CWE", "CNE", "CF", "ID", "IS")
_CLASSES = {"I": "Inpatient", "O": "Outpatient", "E": "Emergency", "U": "", "N": ""}
_NUMBERS = (("IPC", 1), ("OBR", 18), ("OBR", 3), ("ORC", 3), ("OBR", 2), ("ORC", 2), ("ZDS", 1))
_PLACED_AS_WRITTEN = {"scanner", "site", "patient_id"}
_OLDEST_YEARS = 130


def read_hl7(content: bytes, file: str, choices: Choices) -> Iterator[Harvest]:
    """One harvest for each message, after one for the file itself."""
    frames, faults = split_messages(content)
    whole = Harvest()
    for fault in faults:
        whole.refuse(file, fault)
    if not frames and not faults:
        whole.skip(file, "it holds no message")
    yield whole
    for number, frame in enumerate(frames, 1):
        origin, harvest = f"{file}, message {number}", Harvest()
        try:
            _read_message(frame, origin, choices, harvest)
        except BadMessage as fault:
            harvest.refuse(origin, str(fault))
        yield harvest


def _read_message(frame: Frame, origin: str, choices: Choices, harvest: Harvest) -> None:
    header = header_of(frame)
    kind = header.get(9).upper()[:3]
    if not re.fullmatch(r"[A-Z][A-Z0-9]{2}", kind):
        raise BadMessage("MSH-9 does not say what kind of message it is")
    if kind != "ORU":
        harvest.skip(origin, f"it is a message of type {kind}, not a result (ORU)")
        return
    orders = orders_of(read_segments(frame, header))
    if not orders:
        raise BadMessage("it has no OBR segment, so it is incomplete or cut short")
    for order in orders:
        if order.get("OBR", 25).upper() in (*_AWAITED, "S") and not order.values:
            harvest.skip(origin, "its result is still awaited")
            continue
        try:
            harvest.reports.append(_report(order, origin, choices))
        except BadMessage as fault:
            harvest.refuse(origin, str(fault))


def _report(order: Order, origin: str, choices: Choices) -> Report:
    status = order.get("OBR", 25).upper()
    stage = _ORDER_STAGES.get(status, "final")
    ended: Outcome | None = "cancelled" if status in ("X", "D", "W") else None
    if order.get("ORC", 1).upper() in ("CA", "OC", "CR"):
        ended = "cancelled"
    if not (order.values or ended):
        raise BadMessage("it has no OBX segment, so it is incomplete or cut short")
    observations = [seen for obx in order.values for seen in _observations(obx, stage, ended)]
    observations, used = taught(observations, choices)
    places = {name: place for name, place in choices.places.items() if is_place(place)}
    placed = {name: order.at(place) for name, place in places.items()}
    said = read_observations(observations)
    if ended and not said.statements and any(at.get(11).upper() == "X" for at in order.values):
        ended = "failed"

    sent = read_time(order.get("MSH", 7))
    issued = read_time(order.get("OBR", 22), (sent and sent.tzinfo) or UTC) or sent
    numbers = _numbers(order, observations)
    if where := places.get("accession"):
        numbers = ((where, placed["accession"]),) if placed["accession"] else ()
    if not numbers:
        where = where or "IPC-1, OBR-18, OBR-3, OBR-2 or ORC"
        raise BadMessage(f"it has no accession number in {where}")
    done = _study_time(order, places.get("study_date", "OBR-7"), issued, said.notes)
    if order.get("MSH", 11).upper() in ("T", "D"):
        said.notes.append("Some messages are marked as tests in MSH-11. They were read.")
    kind = placed.get("patient_class", order.get("PV1", 2))
    study = Study(
        accession=numbers[0][1],
        study_date=done.date().isoformat(),
        scanner=fact(observations, "scanner") or order.get("OBX", 18) or order.get("IPC", 7),
        site=order.get("PV1", 3, 4) or order.get("PV1", 39) or order.get("MSH", 4),
        patient_id=order.get("PID", 3) or order.get("PID", 2),
        patient_class=_CLASSES.get(kind.upper(), kind),
        sex=sex if (sex := order.get("PID", 8).upper()[:1]) in ("M", "F", "O") else "",
        age=_age(read_time(order.get("PID", 7)), done),
    )
    return Report(
        origin,
        replace(study, **{at: placed[at] for at in placed.keys() & _PLACED_AS_WRITTEN}),
        tuple(said.statements),
        others=said.others or (None if said.statements else ended),
        order=analysis_of(concept(*(order.get("OBR", 4, at) for at in (1, 3, 2)))),
        stage=stage,
        issued=issued,
        version=placed.get("version", fact(observations, "version") or order.get("SFT", 2)),
        numbers=numbers,
        unread=tuple(said.unread),
        notes=tuple(said.notes),
        choices_used=(*used, *(places[name] for name, text in placed.items() if text)),
    )


def _numbers(order: Order, observations: list[Observation]) -> tuple[tuple[str, str], ...]:
    found = {"OBX": fact(observations, "accession")}
    found |= {f"{name}-{number}": order.get(name, number) for name, number in _NUMBERS}
    found["the study UID"] = fact(observations, "uid")
    # The field is free for any use, and some senders put a room or a modality there.
    if not re.search(r"\d", found["OBR-18"]):
        del found["OBR-18"]
    return tuple((where, number) for where, number in found.items() if number)


def _study_time(order: Order, place: str, issued: datetime | None, notes: list[str]) -> datetime:
    if stated := order.at(place):
        if not (done := read_time(stated)):
            raise BadMessage(f"its study date in {place}, '{stated[:24]}', is not a day")
        return done
    others = (order.get("OBR", 8), order.get("TQ1", 7), order.get("OBR", 27, 4))
    observed = (obx.get(14) for obx in order.values)
    if done := next(filter(None, map(read_time, (*others, *observed))), issued):
        notes.append(f"Some messages have no study date in {place}, so a later time was used.")
        return done
    raise BadMessage(f"it has no study date in {place}, nor any other time")


def _age(born: datetime | None, done: datetime) -> str:
    if not born:
        return ""
    years = done.year - born.year - ((done.month, done.day) < (born.month, born.day))
    return str(years) if 0 <= years <= _OLDEST_YEARS else ""


def _observations(obx: Segment, stage: Stage, ended: Outcome | None) -> Iterator[Observation]:
    kind, status = obx.get(2).upper(), obx.get(11).upper()
    if status in _AWAITED or kind in ("ED", "RP"):
        return
    own = _VALUE_STAGES.get(status, stage)
    marks = (_MARKS.get(each[0].upper()) for each in obx.repeats(8))
    seen = Observation(
        _concept(next(iter(obx.repeats(3)), [])),
        "",
        group=obx.get(4).partition(".")[0],
        marked=next(filter(None, marks), None),
        withheld=_WITHHELD.get(status, ended),
        stage=stage if own == "final" and stage == "corrected" else own,
    )
    unit = obx.get(6) or obx.get(6, 2)
    for parts in obx.repeats(5) or [[""]]:
        if kind == "SN" and len(parts) > 1:
            yield replace(seen, value=Quantity("".join(parts).removeprefix("="), unit))
        elif kind in ("NM", "SN") or (unit and re.fullmatch(r"[\d.,]+", parts[0])):
            yield replace(seen, value=Quantity("^".join(parts).rstrip("^"), unit))
        elif kind in _CODED and any(parts):
            yield replace(seen, value=_concept(parts))
        else:
            yield replace(seen, value=" ".join(parts).strip())


def _concept(parts: list[str]) -> Concept:
    code, meaning, scheme, *other = [*parts, *[""] * 6][:6]
    if not (code or meaning):
        code, meaning, scheme = other
    return concept(code, scheme, meaning)
