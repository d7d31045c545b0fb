r"""From the bytes of an HL7 v2 file to messages, segments and values.

The `hl7` package (0.4.5) misreads what senders write, so only the tests use it. It cuts RAD\CT1
to RAD, reads \H\POS\N\ as _POS_ and \XC3BC\ as two letters, takes a message with LF line ends
for one segment, and logs any field that it cannot unescape, patients' names included.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

_HEADER = re.compile(rb"(MSH|FHS|BHS)([^\w\s])[^\w\s]{3,5}\2")
_TRAILER = re.compile(rb"[\r\n\x0b](BTS|FTS)(?:[^\w\s](\d{0,9})[^\r\n]*)?(?![^\r\n\x1c])")
_LINE_END = re.compile(r"[\r\n]+")
_TIME = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)(?:[T ]?(\d\d)(?::?(\d\d)(?::?(\d\d)(?:\.\d+)?)?)?)?"
    r"(Z|[+-]\d\d:?[0-5]\d)?",
    re.ASCII,
)
_SEGMENTS = re.compile(
    "MSH|SFT|UAC|ARV|PID|PD1|PRT|NTE|NK1|PV1|PV2|ORC|OBR|TQ1|TQ2|CTD|OBX|FT1|CTI|SPM|DSC|IPC|TXA|"
    "EVN|DG1|AL1|IN1|IN2|IN3|GT1|ROL|PR1|ACC|SAC|MSA|ERR|QRD|QRF|ADD|MRG|OH[1-4]|GS[PRC]|Z[A-Z0-9]{2}"
)
_CHARACTER_SETS = {
    "8859/1": "cp1252",
    **{f"8859/{part}": f"iso8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 9, 15)},
    "GB 18030-2000": "gb18030",
    "KS X 1001": "euc_kr",
    "BIG-5": "big5",
    "ISO IR87": "iso2022_jp",
    "ISO IR159": "iso2022_jp_2",
    "UNICODE UTF-8": "utf-8",
}
_OBX_STATUS = 11
_CUT = "it is cut short; export it again"


class BadMessage(ValueError):
    """The text is a reason that does not name the message."""


@dataclass(frozen=True, slots=True)
class Marks:
    field: str
    component: str
    repetition: str
    escape: str
    part: str
    encoding: str

    def unescaped(self, text: str) -> str:
        if self.escape in text:
            mark = re.escape(self.escape)
            known = rf"{mark}([FSRETHN]|X(?:[0-9A-Fa-f]{{2}})+|\.[a-z]{{2}} ?[+-]?\d*){mark}"
            text = re.sub(known, self._meant, text)
        return "" if text == '""' else text.strip()

    def _meant(self, found: re.Match[str]) -> str:
        if (code := found[1])[0] == "X":
            return _text(bytes.fromhex(code[1:]), self.encoding)
        marks = (self.field, self.component, self.repetition, self.escape, self.part, "", "")
        return dict(zip("FSRETHN", marks, strict=True)).get(code, " ")


@dataclass(frozen=True, slots=True)
class Segment:
    fields: list[str]
    """Numbered as in the standard, the name first."""
    marks: Marks

    @property
    def name(self) -> str:
        return self.fields[0]

    def repeats(self, field: int) -> list[list[str]]:
        """The components of each repetition."""
        if field >= len(self.fields) or not self.fields[field]:
            return []
        marks = self.marks
        return [
            [marks.unescaped(component) for component in each.split(marks.component)]
            for each in self.fields[field].split(marks.repetition)
        ]

    def get(self, field: int, component: int = 1) -> str:
        """Of the first repetition, and without subcomponents."""
        if field >= len(self.fields) or not self.fields[field]:
            return ""
        marks = self.marks
        parts = self.fields[field].partition(marks.repetition)[0].split(marks.component)
        text = parts[component - 1] if component <= len(parts) else ""
        return marks.unescaped(text.partition(marks.part)[0])


@dataclass(frozen=True, slots=True)
class Frame:
    content: bytes
    is_closed: bool
    """The end of its last segment is marked."""
    is_cut: bool
    is_utf8: bool


def split_messages(content: bytes) -> tuple[list[Frame], list[str]]:
    """The messages, and what is wrong with the file around them."""
    is_utf8 = content.startswith(codecs.BOM_UTF8)
    if b"\0" in content[:8]:
        content, is_utf8 = _narrowed(content), True
    headers = list(_HEADER.finditer(content))
    frames: list[Frame] = []
    faults, batch_from = [], None
    if headers and re.search(rb"(OB[RX]|PID)[^\w\s]", content[: headers[0].start()]):
        faults.append("it begins in the middle of a message, which was left out")
    for header, after in zip(headers, [*headers[1:], None], strict=False):
        piece = content[header.start() : after.start() if after else None]
        trailer = _TRAILER.search(piece)
        if header[1] == b"MSH":
            body, ended, _ = piece[: trailer.start() + 1 if trailer else None].partition(b"\x1c")
            body = body.removesuffix(codecs.BOM_UTF8).rstrip(b"\x0b\x1a\0 \t")
            is_framed = content[header.start() - 1 : header.start()] == b"\x0b"
            is_closed = bool(ended) or body.endswith((b"\r", b"\n"))
            frames.append(Frame(body, is_closed, is_framed and not ended, is_utf8))
        elif header[1] == b"BHS":
            batch_from = len(frames)
        if trailer and batch_from is not None:
            if trailer[1] == b"BTS" and int(trailer[2] or 0) > (held := len(frames) - batch_from):
                faults.append(f"a batch counts {int(trailer[2]):,} messages, but holds {held:,}")
            batch_from = None
    if batch_from is not None:
        faults.append("its batch has no trailer, so messages may be missing; export it again")
    return frames, faults


def header_of(frame: Frame) -> Segment:
    line = re.split(rb"[\r\n]", frame.content, maxsplit=1)[0]
    return _segments(line.decode("latin-1"), "latin-1")[0]


def read_segments(frame: Frame, header: Segment) -> list[Segment]:
    stated = [each[0].upper() for each in header.repeats(18)]
    encoding = "utf-8" if frame.is_utf8 else next(filter(None, map(_codec, stated[::-1])), "utf-8")
    if frame.is_cut:
        raise BadMessage(_CUT)
    segments = _segments(_text(frame.content, encoding), encoding)
    if _looks_cut(segments, frame.is_closed):
        raise BadMessage(_CUT)
    return segments


def read_time(text: str, zone: tzinfo = UTC) -> datetime | None:
    """As the sender's clock showed it. None if it does not name a day."""
    if found := _TIME.fullmatch(text):
        *parts, offset = found.groups("0")
        with suppress(ValueError):
            if offset[0] in "+-":
                size = timedelta(hours=int(offset[1:3]), minutes=int(offset[-2:]))
                zone = timezone(size if offset[0] == "+" else -size)
            year, month, day, hour, minute, second = map(int, parts)
            moment = datetime(year, month, day, hour, minute, second)
            return moment.replace(tzinfo=UTC if offset == "Z" else zone) if year > 1800 else None
    return None


def _narrowed(content: bytes) -> bytes:
    is_little = content.startswith(codecs.BOM_UTF16_LE) or content[0] not in b"\0\xfe"
    width = 32 if b"\0\0\0" in content[:12] else 16
    text = content.decode(f"utf-{width}-{'le' if is_little else 'be'}", errors="replace")
    return text.removeprefix("\ufeff").encode()


def _codec(stated: str) -> str | None:
    return _CHARACTER_SETS.get(re.sub(r"^ISO[ _-]?8859[_-]", "8859/", stated))


def _text(content: bytes, encoding: str) -> str:
    """Interface engines convert messages and leave MSH-18 as it was."""
    for each in ("utf-8", encoding) if encoding == "cp1252" else (encoding,):
        with suppress(UnicodeDecodeError):
            return content.decode(each)
    if encoding not in ("utf-8", "cp1252"):
        raise BadMessage("its text is not in the character set that MSH-18 states")
    return content.decode("cp1252", errors="replace")


def _segments(text: str, encoding: str) -> list[Segment]:
    # Old senders state no subcomponent mark. No text holds a line end, so that stands in.
    marks = Marks(*(text[3:7] + text[7].replace(text[3], "\r")), encoding)  # type: ignore[call-arg]
    if len({marks.field, marks.component, marks.repetition, marks.escape, marks.part}) < 5:
        raise BadMessage("its delimiters in MSH-1 and MSH-2 are damaged")
    segments = [Segment(fields, marks) for fields in _lines(text, marks.field)]
    segments[0].fields.insert(1, marks.field)
    return segments


def _lines(text: str, mark: str) -> Iterator[list[str]]:
    current: list[str] = []
    for line in filter(None, map(str.strip, _LINE_END.split(text))):
        fields = line.split(mark)
        if _SEGMENTS.fullmatch(fields[0]):
            yield from [current] if current else []
            current = fields
        elif _is_in_text(current) and not re.fullmatch(r"[A-Z0-9]{3}", fields[0]):
            current[-1:] = [f"{current[-1]} {fields[0]}", *fields[1:]]
        else:
            raise BadMessage("one of its lines is not a segment, so it is damaged or cut short")
    yield current


def _is_in_text(fields: list[str]) -> bool:
    """A report's own line breaks often reach the file unescaped."""
    is_report = fields[:1] == ["OBX"] and len(fields) == 6 and fields[2] in ("TX", "FT", "ED")
    return is_report or (fields[:1] == ["NTE"] and len(fields) == 4)


def _looks_cut(segments: list[Segment], is_closed: bool) -> bool:
    """Without a frame, only the look of the last segment tells."""
    *earlier, last = segments
    if last.name != "OBX":
        return not is_closed and last.name in ("MSH", "PID", "PV1", "ORC", "OBR")
    like = [each for each in earlier if each.name == "OBX"]
    if not last.get(_OBX_STATUS):
        stops_early = len(last.fields) <= _OBX_STATUS + (not is_closed)
        return stops_early and (not is_closed or any(each.get(_OBX_STATUS) for each in like))
    end, text = len(last.fields) - 1, last.fields[-1]
    wholes = [each.fields[end] for each in like if end < len(each.fields)]
    is_stub = text not in wholes and any(whole.startswith(text) for whole in wholes)
    return is_stub and not is_closed
