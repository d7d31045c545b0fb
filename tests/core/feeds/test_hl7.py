import pytest

from support.oru import brief, message, msh, obr, obx, read, result, segment

PTX, EFFUSION = "PTX^Pneumothorax^L", "EFF^Pleural effusion^L"
FINDING, SCORE = "121071^Finding^DCM", "SCORE^AI confidence score^L"
FLAGGED, CLEAR = ("Pneumothorax", "1", "", ""), ("Pneumothorax", "0", "", "")
FAILED = ("Pneumothorax", "", "", "failed")


def test_every_field_of_a_whole_message():
    rows, _ = read(
        message(
            segment("SFT", _1="Vendor", _2="3.1"),
            segment("PID", _3="0042^^^H&1.2&ISO^MR~9^^^N", _7="19540306", _8="F"),
            segment("PV1", _2="E", _3="ED^2^1^North \\T\\ East&1.2&ISO"),
            segment("ORC", _1="RE", _2="PLACED"),
            obr("FILLED", _18="00123", _7="202403052330-0500", _22="20240306001500.25"),
            obx("CWE", PTX, "52101004^Present^SCT", _18="DR-2^H"),
            obx("NM", "PTX_PROB^Pneumothorax probability^L", "87.3", _6="%^percent^UCUM"),
            obx("NM", "PTX_SIZE^Pneumothorax size^L", "22", _6="mm"),
            header=msh(_7="20240306002000-0500"),
        )
    )
    assert rows == [
        {
            "accession": "00123",
            "study_date": "2024-03-05",
            "finding": "Pneumothorax",
            "flag": "1",
            "score": "0.873",
            "status": "",
            "issued": "2024-03-06T00:15:00-05:00",
            "scanner": "DR-2",
            "site": "North & East",
            "patient_id": "0042",
            "patient_class": "Emergency",
            "sex": "F",
            "age": "69",
            "version": "3.1",
        }
    ]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([obx("ST", PTX, "Not detected")], [CLEAR]),
        ([obx("CE", PTX, "2^Absent^L")], [CLEAR]),
        ([obx("CE", PTX, "1^Absent^L")], [CLEAR]),
        ([obx("CE", PTX, "G-A203^Vorhanden^SRT")], [FLAGGED]),
        ([obx("CE", PTX, "^^^POS^^L")], [FLAGGED]),
        ([obx("CE", PTX, "NEG~POS")], [FLAGGED]),
        ([obx("ID", PTX, "N")], [CLEAR]),
        ([obx("NM", "PTX_FLAG^Pneumothorax flag", "1")], [FLAGGED]),
        ([obx("CE", PTX, "POS", _8="N")], [FLAGGED]),
        ([obx("TX", PTX, "A thin apical line.", _8="A")], [FLAGGED]),
        ([obx("ST", PTX, "DOUBT")], [("Pneumothorax", "", "", "indeterminate")]),
        ([obx("ST", PTX, "", _11="X")], [FAILED]),
        ([obx("NM", PTX, "0.9", _11="W")], [("Pneumothorax", "", "", "cancelled")]),
        ([obx("CE", PTX, "POS", _11="D")], [("Pneumothorax", "", "", "cancelled")]),
        ([obx("CE", PTX, "POS", _11="C")], [("Pneumothorax", "1", "", "corrected")]),
        ([obx("CE", PTX, "POS", _11="P")], [("Pneumothorax", "1", "", "preliminary")]),
        ([obx("TX", "R^AI result", "Pneumothorax: POSITIVE")], [FLAGGED]),
        ([obx("CE", "R^AI result", "36118008^Pneumothorax^SCT")], [FLAGGED]),
        ([obx("ST", PTX, "NEG"), obx("ST", "P^Processed", "true")], [CLEAR]),
        ([obx("ST", PTX, "NEG"), obx("ST", "P^Processed", "false")], [FAILED]),
        ([obx("ST", PTX, "NEG"), obx("ST", "S^Status", "ERROR")], [FAILED]),
        (
            [obx("ST", PTX, "NEG"), obx("NM", EFFUSION, "0"), obx("ST", "S^Status", "ERROR")],
            [FAILED, ("Pleural effusion", "", "", "failed")],
        ),
        (
            [obx("NM", PTX, "0"), obx("NM", "S^Pneumothorax score", "0.1")],
            [("Pneumothorax", "0", "0.1", "")],
        ),
        (
            [obx("NM", "S^Stenosis probability", "0.4"), obx("NM", "N^No finding", "0.6")],
            [("Stenosis", "", "0.4", "")],
        ),
        ([obx("ST", "D^Type A dissection", "POS")], [("Type A dissection", "1", "", "")]),
        ([obx("NM", PTX, "0.31")], [("Pneumothorax", "", "0.31", "")]),
        ([obx("NM", PTX, "0,31", _8="N")], [("Pneumothorax", "0", "0.31", "")]),
        ([obx("SN", PTX, "^0.31")], [("Pneumothorax", "", "0.31", "")]),
        ([obx("ST", "X^Pneumothorax score", "31 %")], [("Pneumothorax", "", "0.31", "")]),
        ([obx("CE", FINDING, "36118008^Pneumothorax^SCT")], [FLAGGED]),
        ([obx("CE", FINDING, "N1^No pneumothorax detected^L")], [CLEAR]),
        ([obx("CE", FINDING, PTX), obx("ST", "R^AI result", "NEGATIVE")], [CLEAR]),
        ([obx("ST", "F^Finding", "Pneumothorax"), obx("ST", "R^Result", "POS")], [FLAGGED]),
        (
            [obx("CE", FINDING, PTX, _4="1"), obx("NM", SCORE, "0.1", _4="2")],
            [("Pneumothorax", "", "0.1", "")],
        ),
        (
            [obx("ST", "PTX_RESULT", "POS"), obx("NM", "PTX_SCORE", "0.8")],
            [("PTX", "1", "0.8", "")],
        ),
        (
            [obx("ST", PTX, "POS"), obx("NM", "PTX_SCORE^PTX score^L", "0.8")],
            [("Pneumothorax", "1", "0.8", "")],
        ),
        (
            [obx("ST", "AI_RESULT", "POSITIVE"), obx("NM", SCORE, "0.8")],
            [("finding", "1", "0.8", "")],
        ),
        (
            [
                obx("CE", PTX, "POS", _4="1"),
                obx("CE", EFFUSION, "NEG", _4="2"),
                obx("NM", SCORE, "0.2", _4="2"),
                obx("NM", SCORE, "0.9", _4="1"),
            ],
            [("Pneumothorax", "1", "0.9", ""), ("Pleural effusion", "0", "0.2", "")],
        ),
        (
            [
                obx("ST", "R^Overall result", "POSITIVE"),
                obx("CE", PTX, "NEG"),
                obx("CE", EFFUSION, "POS"),
                obx("NM", SCORE, "0.9"),
            ],
            [CLEAR, ("Pleural effusion", "1", "", "")],
        ),
        (
            [
                obx("CE", PTX, "NEG"),
                obx("NM", "T^Pneumothorax threshold", "0.5"),
                obx("NM", "V^Pneumothorax volume", "12", _6="%"),
                obx("NM", "C^Nodule count", "3"),
                obx("CE", "Q^Image quality", "Y"),
                obx("ED", "PDF^Report", "^application^pdf^Base64^AAAA"),
            ],
            [CLEAR],
        ),
    ],
)
def test_the_ways_in_which_senders_give_a_result(values, expected):
    rows, harvest = read(message(obr(), *values))
    assert (brief(rows), harvest.refused, harvest.skipped) == (expected, [], [])


@pytest.mark.parametrize(
    "value",
    [
        obx("TX", "IMP^Impression", "No pneumothorax."),
        obx("FT", "18782-3^Findings^LN", "Large pneumothorax\\.br\\on the left"),
        obx("ST", "F^Finding", "Pneumothorax"),
        obx("ST", PTX, "Positive findings are not excluded"),
        obx("CE", PTX, "POS^Negative^L"),
        obx("CE", PTX, "1^Low^L"),
        obx("NM", PTX, "22", _6="mm"),
    ],
)
def test_what_is_not_a_flag_is_never_made_one(value):
    rows, harvest = read(message(obr(), value))
    assert not rows
    assert "does not count as negative" in harvest.skipped[0].reason


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (message(obr(), obx("SN", PTX, ">^0.9")), "not a plain number"),
        (message(obr(), obx("NM", PTX, "1,234")), "not a plain number"),
        (message(obr(), obx("NM", PTX, "130", _6="%")), "130%"),
        (message(obr(), obx("CE", FINDING, PTX), obx("CE", "R^Result", "L3")), "not known"),
        (result(value="L3^Level three"), "neither a flag nor a score"),
        (result(_7="202403"), "is not a day"),
        (result(_7="20240231"), "is not a day"),
        (result(""), "no accession number"),
        (message(obr()), "no OBX"),
        (message(obr(), obx("NM", PTX, "0.87"))[:-9], "cut short"),
        ("\x0b" + result(), "cut short"),
        (result().replace("OBX", "OBY"), "not a segment"),
    ],
)
def test_a_bad_message_is_refused_and_its_neighbours_are_read(text, reason):
    rows, harvest = read(result("A0") + text + result("A2"))
    assert [row["accession"] for row in rows] == ["A0", "A2"]
    (refusal,) = harvest.refused
    assert refusal.file == "feed.hl7, message 2"
    assert reason in refusal.reason


def test_other_kinds_of_message_are_skipped():
    rows, harvest = read(message(header=msh(_9="ADT^A08")) + result())
    assert len(rows) == 1
    assert "ADT" in harvest.skipped[0].reason


@pytest.mark.parametrize(
    ("trailer", "reason"), [("", "no trailer"), ("BTS|3\r", "counts 3 messages, but holds 2")]
)
def test_a_batch_that_has_lost_messages_says_so(trailer, reason):
    rows, harvest = read("BHS|^~\\&|TOOL\r" + result("A1") + result("A2") + trailer)
    assert len(rows) == 2
    assert reason in harvest.refused[0].reason


@pytest.mark.parametrize(
    ("stated", "encoding", "site"),
    [
        ("8859/2", "iso8859-2", "Łódź"),
        ("", "cp1252", "Zürich"),
        ("8859/1", "utf-8", "Zürich"),
        ("UNICODE UTF-16", "utf-16", "東京"),
        ("BIG-5", "big5", "四功"),
    ],
)
def test_character_sets(stated, encoding, site):
    header = msh(_18=stated)
    text = message(segment("PV1", _3=f"^^^{site}"), obr(), obx("ST", PTX, "POS"), header=header)
    assert read(text.encode(encoding))[0][0]["site"] == site


def test_a_line_break_within_a_report_does_not_end_its_segment():
    text = message(obr(), obx("TX", "IMP^Impression", "One.\nTwo."), obx("ST", PTX, "POS"))
    assert brief(read(text)[0]) == [FLAGGED]


def test_each_order_has_its_own_number_and_results():
    rows, _ = read(
        message(
            segment("ORC", _1="RE", _3="A1"),
            obr(""),
            obx("ST", PTX, "POS"),
            obr("", _2="A2", _18="CT"),
            obx("ST", PTX, "NEG"),
            obr("F3"),
            segment("IPC", _1="A3"),
            obx("ST", PTX, "NEG"),
        )
    )
    assert [(at["accession"], at["flag"]) for at in rows] == [("A1", "1"), ("A2", "0"), ("A3", "0")]


def test_a_field_that_patients_share_is_not_the_accession_number():
    texts = [
        message(segment("PID", _3=f"P{at}"), obr(f"A{at}", _18="ROOM1"), obx("ST", PTX, "POS"))
        for at in range(3)
    ]
    assert [row["accession"] for row in read("".join(texts))[0]] == ["A0", "A1", "A2"]


def test_an_order_names_the_finding_unless_it_names_an_examination():
    def order(name, value):
        return obr(_4=name), obx("ST", "AI_RESULT", value)

    both = message(*order("ICH^Haemorrhage detection", "POS"), *order("LVO^Occlusion", "NEG"))
    assert brief(read(both)[0]) == [("Haemorrhage", "1", "", ""), ("Occlusion", "0", "", "")]
    assert brief(read(message(*order("1^CT head", "NEG")), ["Bleed"])[0]) == [
        ("Bleed", "0", "", "")
    ]


@pytest.mark.parametrize(
    ("text", "flag", "status"),
    [
        (message(obr(), obx("CE", FINDING, "17621005^Normal^SCT")), "0", ""),
        (message(obr(), obx("ST", "S^Processing status", "FAILED")), "", "failed"),
        (message(obr(_25="X"), obx("TX", "C^Comment", "Wrong view", _11="X")), "", "failed"),
        (message(obr(_25="X")), "", "cancelled"),
    ],
)
def test_a_verdict_on_the_study_holds_for_each_finding_of_the_tool(text, flag, status):
    rows, _ = read(text, ["Pneumothorax", "Nodule"])
    assert brief(rows) == [("Pneumothorax", flag, "", status), ("Nodule", flag, "", status)]


def test_a_later_preliminary_result_does_not_stand_against_a_final_one():
    rows, harvest = read(result(value="NEG") + result(sent="20240306", status="P"))
    assert brief(rows) == [CLEAR]
    assert harvest.skipped[0].file == "feed.hl7, message 2"


def test_two_spellings_of_a_code_are_one_finding():
    other = result("A3").replace("Pneumothorax", "Pneumotórax")
    assert brief(read(other + result("A1") + result("A2"))[0]) == [FLAGGED] * 3
