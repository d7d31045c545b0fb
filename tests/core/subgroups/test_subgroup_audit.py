import pytest

from overread.domain.audit_run import Audit
from overread.domain.errors import InputError
from support.site import dicom, save


def test_an_audit_finds_the_site_whose_cases_are_missed(site, session, tmp_path):
    """The site comes from the headers, and the rest from the table."""
    rows, scores = ["file,nodule,Age,read_by,patient_name"], site.plain_scores()
    for number, (file, pixels) in enumerate(site.images.items()):
        flagged, elsewhere = scores[file] >= 0.5, number % 3 == 0
        header = {"InstitutionName": "South" if elsewhere else "North", "Manufacturer": "Acme"}
        image = dicom(
            (pixels * 4095).round().astype("uint16"), WindowCenter=2048, WindowWidth=4096, **header
        )
        save(image, tmp_path / "images" / f"{number}.dcm")
        age = f"0{30 + number % 5 * 10}Y"
        rows.append(f"{number}.dcm,{int(flagged or elsewhere)},{age},R{number % 7},PLANTED{number}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    session.run(
        "data add", folder=tmp_path / "images", name="two sites", labels=tmp_path / "labels.csv"
    )
    asked = {"model": "disc", "data": "two sites", "shift": ["none"], "metric": ["auroc"]}
    with pytest.raises(InputError, match="no column named 'ward'"):
        session.run("audit", **asked, subgroup=["ward"])
    audit = Audit.model_validate(
        session.run("audit", **asked, subgroup=["read_by"]), extra="ignore"
    )
    (finding,) = [at for at in audit.findings if at.kind == "subgroup"]
    assert (finding.subject, finding.error, finding.verdict) == ("site South", "missed", "breaks")
    assert {at.factor for at in audit.subgroups.figures} == {"age", "site", "read_by"}
    assert audit.subgroups.columns_asked == ("read_by",)
    assert "PLANTED" not in audit.model_dump_json()
