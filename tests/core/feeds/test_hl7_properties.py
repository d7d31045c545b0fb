"""Messages are built and escaped by the `hl7` package, which the reader does not use."""

from datetime import datetime
from decimal import Decimal

import hl7
from hypothesis import given, settings
from hypothesis import strategies as st

from support.oru import read

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
FINDINGS = {"PTX": "Pneumothorax", "EFF": "Pleural effusion", "FX": "Rib fracture"}
DELIMITERS = ("|^~\\&", "#$*@!", "|^~\\&", ";!*/=")

texts = st.text("AZaz09|^~\\&#$*@!;/=é-", min_size=1, max_size=8)
studies = st.fixed_dictionaries(
    {
        "accession": texts,
        "site": texts,
        "scanner": texts,
        "done": st.datetimes(datetime(2000, 1, 1), datetime(2030, 1, 1)),
        "digits": st.sampled_from((8, 10, 12, 14, 19)),
        "offset": st.sampled_from(("", "+0000", "-0930", "+1300")),
        "results": st.dictionaries(
            st.sampled_from(sorted(FINDINGS)),
            st.tuples(st.booleans(), st.integers(0, 1000)),
            min_size=1,
        ),
    }
)
feeds = st.lists(studies, min_size=1, max_size=3, unique_by=lambda each: each["accession"])


def written(study, marks=DELIMITERS[0]):
    count = 2 * len(study["results"])
    bare = [f"{name}{marks[0]}" for name in ("PV1", "OBR", *["OBX"] * count)]
    message = hl7.parse("\r".join([f"MSH{marks}{marks[0]}", *bare]))

    def put(name, field, *components, segment=1):
        for at, text in enumerate(components, 1):
            message.assign_field(message.escape(text), name, segment, field, 1, at)

    put("MSH", 9, "ORU", "R01")
    put("PV1", 3, "", "", "", study["site"])
    put("OBR", 3, study["accession"])
    put("OBR", 7, f"{study['done']:%Y%m%d%H%M%S.%f}"[: study["digits"]] + study["offset"])
    put("OBR", 25, "F")
    for at, (code, (flag, thousandths)) in enumerate(study["results"].items()):
        pair = (
            ("CE", (code, FINDINGS[code]), ("POS", "Positive") if flag else ("NEG", "Negative")),
            ("NM", (f"{code}_P", f"{FINDINGS[code]} score"), (str(Decimal(thousandths) / 1000),)),
        )
        for number, (kind, name, value) in enumerate(pair, 2 * at + 1):
            for field, parts in ((2, [kind]), (3, name), (5, value), (11, ["F"])):
                put("OBX", field, *parts, segment=number)
            put("OBX", 18, study["scanner"], segment=number)
    return str(message)


def expected(feed):
    return [
        (
            *(study[name] for name in ("accession", "site", "scanner")),
            f"{study['done']:%Y-%m-%d}",
            FINDINGS[code],
            str(int(flag)),
            str(thousandths / 1000),
        )
        for study in feed
        for code, (flag, thousandths) in study["results"].items()
    ]


def found(rows):
    names = ("accession", "site", "scanner", "study_date", "finding", "flag", "score")
    return [tuple(row[name] for name in names) for row in rows]


@seeded
@given(
    feeds,
    st.sampled_from(DELIMITERS),
    st.sampled_from(("\r", "\n", "\r\n")),
    st.sampled_from(("plain", "spaced", "unended", "framed", "batch")),
    st.sampled_from(("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
)
def test_what_is_written_is_read(feed, marks, line_end, packing, encoding):
    parts = [written(study, marks) for study in feed]
    text = {
        "plain": "".join(parts),
        "spaced": "\r\r".join(parts),
        "unended": "".join(part.rstrip("\r") for part in parts),
        "framed": "".join(f"\x0b{part}\x1c\r" for part in parts),
        "batch": f"FHS{marks}{marks[0]}\rBHS{marks}{marks[0]}\r{''.join(parts)}"
        f"BTS{marks[0]}{len(parts)}\rFTS{marks[0]}1\r",
    }[packing]
    rows, harvest = read(text.replace("\r", line_end).encode(encoding))
    assert (found(rows), harvest.refused, harvest.skipped) == (expected(feed), [], [])


@seeded
@given(feeds, st.booleans(), st.data())
def test_a_cut_file_never_gives_another_value(feed, framed, data):
    parts = [f"\x0b{written(study)}\x1c\r" if framed else written(study) for study in feed]
    text = "".join(parts)
    end = data.draw(st.integers(len(text) - len(parts[-1]) + 10, len(text) - 3))
    rows, harvest = read(text[:end])
    earlier = expected(feed[:-1])
    assert found(rows)[: len(earlier)] == earlier
    if framed:
        assert len(rows) == len(earlier)
        assert len(harvest.refused) == 1
    # Without a frame, a cut after a status can lose what follows, and nothing can tell.
    for row, whole in zip(found(rows), expected(feed), strict=False):
        assert row[:2] + row[3:6] == whole[:2] + whole[3:6]
        assert row[6] in (whole[6], "")


@settings(seeded, max_examples=100)
@given(st.lists(studies, min_size=2, max_size=2), st.data())
def test_damage_is_accounted_for_and_stays_within_its_message(feed, data):
    feed[1] = feed[1] | {"accession": "the sound one"}
    damaged = bytearray(written(feed[0]).encode())
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(9, len(damaged) - 2))
        noise = st.binary(max_size=3) | st.sampled_from((b"|", b"^", b"\\", b"\r", b"~", b"\x1c"))
        damaged[at : at + data.draw(st.integers(0, 1))] = data.draw(noise)
    rows, harvest = read(bytes(damaged) + written(feed[1]).encode(), FINDINGS.values())
    sound = [row for row in found(rows) if row[0] == "the sound one"]
    assert sound == expected(feed[1:])
    assert len(rows) > len(sound) or harvest.refused or harvest.skipped
    flags = {FINDINGS[code]: str(int(flag)) for code, (flag, _) in feed[0]["results"].items()}
    for row in set(found(rows)) - set(sound):
        assert row[5] in ("", flags.get(row[4], row[5]))


@seeded
@given(st.binary(max_size=200), st.sampled_from((b"", b"MSH|^~\\&|", b"\xff\xfeM\0S\0H\0")))
def test_noise_gives_no_result_and_is_accounted_for(noise, start):
    rows, harvest = read(start + noise)
    assert not rows
    assert harvest.refused or harvest.skipped
