"""HL7 messages as a sender writes them, and the rows that the reader makes of them."""

from overread.domain.messages import Choices, FindingCodes, Harvest
from overread.feeds.messages.hl7_reports import read_hl7
from overread.feeds.messages.tabulating import tabulate
from overread.store.workspace import Workspace


def segment(name, **fields):
    """`segment("OBR", _3="A1")` puts A1 in OBR-3."""
    numbered = {int(key[1:]): value for key, value in fields.items()}
    first = 2 if name == "MSH" else 1
    return "|".join([name, *(numbered.get(at, "") for at in range(first, max(numbered) + 1))])


def msh(**fields):
    usual = {"_2": "^~\\&", "_3": "TOOL", "_7": "20240305101500", "_9": "ORU^R01", "_12": "2.5.1"}
    return segment("MSH", **usual | fields)


def obr(accession="A1", **fields):
    usual = {"_3": accession, "_4": "71045^XR chest^CPT", "_7": "202403050930", "_25": "F"}
    return segment("OBR", **usual | fields)


def obx(kind, name, value, **fields):
    return segment("OBX", **{"_2": kind, "_3": name, "_5": value, "_11": "F"} | fields)


def message(*segments, header=None):
    return "".join(f"{each}\r" for each in (header or msh(), *segments))


def result(accession="A1", value="POS", sent="20240305101500", status="F", **fields):
    finding = obx("CE", "PTX^Pneumothorax^L", value, _11=status)
    return message(obr(accession, _25=status, **fields), finding, header=msh(_7=sent))


def rows_of(harvest, findings=()):
    return [row.cells() for row in tabulate(harvest, findings, FindingCodes()).rows]


def read(content, findings=()):
    """The rows, and the harvest with what was refused and skipped."""
    harvest = Harvest()
    for part in read_hl7(
        content.encode() if isinstance(content, str) else content, "feed.hl7", Choices()
    ):
        harvest.extend(part)
    return rows_of(harvest, findings), harvest


def brief(rows):
    return [(row["finding"], row["flag"], row["score"], row["status"]) for row in rows]


def standing(session, tool="T"):
    """The stored flag of each study and finding."""
    workspace = Workspace(session.workspace)
    try:
        with workspace.tool_files.reading(tool) as file:
            rows = file.results().standing()
    finally:
        workspace.close()
    keys = zip(rows.accession.texts(), rows.finding.texts(), strict=True)
    return dict(zip(keys, rows.flag.tolist(), strict=True))
