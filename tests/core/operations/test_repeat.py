import pytest

from overread import InputError
from overread.operations.repeating.comparing import disagreements, figures_of
from support import governed
from support.dated_site import beside


@pytest.fixture
def own(session, tmp_path):
    with beside(session, tmp_path / "workspace") as opened:
        yield opened


def test_an_audit_is_scored_again_with_its_own_version_and_plan(own, site, tmp_path):
    own.run("model add", file=site.weights, name="disc")
    own.run("data add", folder=site.folder, name="site", labels=site.table)
    run = own.run("audit", model="disc", data="site", shift=["gaussian_noise=0.2"])["run"]
    card = tmp_path / "other.toml"
    card.write_text(site.weights.with_suffix(".toml").read_text().replace("= 0.5", "= 0.999"))
    own.run("model add", file=site.weights, card=card, name="disc", new_version=True, yes=True)
    # Were the cache consulted, every score would now be wrong.
    (own.workspace / "cache" / "scores.sqlite").write_bytes(b"damaged")

    again = own.run("repeat", run=run)
    assert (again["agrees"], again["changed_inputs"]) == (True, [])
    assert again["compared"] > 50
    assert [at["run"] for at in own.run("list")["audits"]] == [run]
    assert not list(own.workspace.glob(".overread-*"))
    assert (own.workspace / "cache" / "scores.sqlite").read_bytes() == b"damaged"


def test_changed_labels_give_other_figures_and_are_named(own, tmp_path):
    labels = governed.add_tool(own, tmp_path)
    own.run("criteria set", tool="T", require=["nodule:sensitivity>=0.6"])
    run = own.run("accept", tool="T", labels=labels)["run"]
    own.run("criteria set", tool="T", require=["sensitivity>=0.99"])
    assert own.run("repeat", run=run)["agrees"]
    assert len(own.run("criteria show", tool="T")["runs"]) == 1

    # A missed case turns out to have been normal.
    labels.write_text(
        labels.read_text().replace(f"{governed.ACCESSION}50,1", f"{governed.ACCESSION}50,0")
    )
    again = own.run("repeat", run=run)
    assert (again["agrees"], again["changed_inputs"]) == (False, ["the labels"])
    differences = {at["figure"]: (at["stored"], at["repeated"]) for at in again["differences"]}
    assert differences["results (Nodule, sensitivity) value"] == pytest.approx((0.8, 112 / 139))
    (tmp_path / "more.csv").write_text("accession,study_date,finding,score\nX,2025-05-26,Nodule,0")
    own.run("results import", file=tmp_path / "more.csv", tool="T")
    assert own.run("repeat", run=run)["changed_inputs"] == ["the labels", "the stored results"]


def test_what_has_no_figures_is_refused(own):
    own.run("tool add", name="T")
    with pytest.raises(InputError, match="'tool add' has no figures"):
        own.run("repeat", run=own.run("history")["entries"][0]["run"])
    with pytest.raises(InputError, match="no run 'nothing'"):
        own.run("repeat", run="nothing")


def test_rounding_and_wording_agree_but_a_verdict_or_a_lost_figure_does_not():
    def differing(**changes):
        row = {"metric": "auroc", "value": 0.9, "low": 0.8, "verdict": "holds", "text": "Holds"}
        figures = (dict(figures_of({"results": [at]})) for at in (row, row | changes))
        return [at.figure for at in disagreements(*figures)]

    assert differing(value=0.900001, text="It holds") == []
    assert differing(value=0.901) == ["results (auroc) value"]
    assert differing(verdict="worse", low=None) == [
        "results (auroc) low",
        "results (auroc) verdict",
    ]
