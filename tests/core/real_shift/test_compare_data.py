import numpy as np
import pytest
from pypdf import PdfReader

from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan, Condition
from overread.operations.real_shift.comparing import DataCompared
from overread.operations.real_shift.stored import stored_comparison
from support.pdf import everything_in_pdf, pdf_text
from support.two_sites import SIDE, ring, write_rings

TWO = {"model": "disc", "data": "here", "target": "there"}


def compare(session, **arguments):
    return DataCompared(**session.run("compare-data", **arguments))


@pytest.fixture(scope="session")
def folder(session, tmp_path_factory):
    root = tmp_path_factory.mktemp("sites")
    session.run("data add", folder=write_rings(root / "a", 24, 1), name="here")
    session.run("data add", folder=write_rings(root / "b", 24, 2, kept=0.7), name="there")
    return root


@pytest.fixture(scope="module")
def compared(session, folder):
    return compare(session, **TWO, report=folder / "sites.pdf")


def test_a_tighter_field_of_view_is_named_and_stored(session, compared):
    first = compared.shifts[0]
    assert (first.name, first.level) == ("zoom_in", pytest.approx(0.7, abs=0.04))
    assert (compared.modality, compared.input.size) == ("radiograph", (SIDE, SIDE))
    assert first.condition in stored_comparison(session._engine.workspace, compared.run).recipe
    assert "Tighter framing (zoom_in)" in "\n".join(compared.lines())


def test_the_report_is_signed_and_names_no_file(session, compared, folder):
    assert session.run("verify", file=compared.report)["intact"]
    assert compared.headline in pdf_text(compared.report)[0]
    assert PdfReader(compared.report).pages[0].images
    assert b"MRN" not in everything_in_pdf(compared.report.read_bytes())
    session.run("report", run=compared.run, out=folder / "bare.pdf", no_images=True)
    assert not any(page.images for page in PdfReader(folder / "bare.pdf").pages)


def test_the_stored_comparison_leads_the_plan(session, compared):
    level = compared.shifts[0].level
    plan = AuditPlan(**session.run("plan", context="a ward", **TWO))
    first = plan.shifts[0]
    assert first.name == "zoom_in"
    assert max(first.levels) > level > min(first.levels)
    assert level in first.levels
    assert f"{level:g} of each side kept" in first.reason
    assert compared.run in plan.planner_note
    # The catalogue alone counts nothing under 0.8 as met in practice.
    assert plan.is_plausible(Condition(shift="zoom_in", level=level), "radiograph")
    assert not plan.is_plausible(Condition(shift="zoom_in", level=level - 0.1), "radiograph")


def test_an_audit_tests_the_measured_shift_beside_those_asked_for(session, compared):
    audit = session.run("audit", **TWO, shift=["brightness=0.9"])
    assert audit["plan"]["shifts"][0]["name"] == "zoom_in"
    tested = {Condition(shift=cell["shift"], level=cell["level"]) for cell in audit["cells"]}
    assert {compared.shifts[0].condition, Condition(shift="brightness", level=0.9)} <= tested


def test_unreadable_images_are_counted(session, folder):
    files = sorted(write_rings(folder / "c", 11, 3).iterdir())
    session.run("data add", folder=folder / "c", name="fragile")
    for file in files[:2]:
        file.write_bytes(b"lost")
    found = compare(session, data="here", target="fragile", model="disc")
    assert (found.outcome, found.target.sampled, found.target.unreadable) == ("too_few", 9, 2)
    assert "2 images" in found.notes[0]
    for file in files:
        file.unlink()
    with pytest.raises(InputError, match="No image of 'fragile' could be read"):
        compare(session, data="here", target="fragile")


def test_volumes_are_compared_by_their_middle_slices(session, folder):
    generator = np.random.default_rng(4)
    volumes = np.zeros((12, 5, SIDE, SIDE), np.uint8)
    volumes[:, 2] = [np.rint(ring(generator) * 255) for _ in volumes]
    (folder / "d").mkdir()
    np.savez(folder / "d/volumes.npz", test_images=volumes)
    session.run("data add", folder=folder / "d", name="stacks")
    found = compare(session, data="here", target="stacks", model="disc")
    assert found.outcome == "no_difference"
    assert any("12 volumes" in note for note in found.notes)


@pytest.mark.parametrize("arguments", [{"target": "there"}, {"data": "here", "target_split": "x"}])
def test_a_target_without_its_partner_is_refused(session, folder, arguments):
    with pytest.raises(InputError, match="needs --"):
        session.run("plan", context="a ward", **arguments)
