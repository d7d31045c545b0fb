import copy
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image

from overread.domain.alerts import Alert
from overread.domain.errors import InputError
from overread.domain.results import ANALYSED, FAILED, Labels, Results
from overread.inference.features import tap_features
from overread.inference.scorer import Scorer
from overread.operations.drifting.study_images import FindStudy, study_images
from support.builders import card
from support.dated_site import A_MONTH, accession, beside, build_dated_site
from support.deployed import stock_tool
from support.pdf import everything_in_pdf
from support.site import disc_image


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    return build_dated_site(tmp_path_factory.mktemp("dated"))


@pytest.fixture(scope="module")
def own(session, site, dated, tmp_path_factory):
    with beside(session, tmp_path_factory.mktemp("drift")) as opened:
        opened.run("model add", file=site.weights, name="disc")
        opened.run("data add", folder=dated / "DICOM", name="dated", labels=dated / "labels.csv")
        yield opened


def stored(own, tool):
    with own._engine.workspace.tool_files.reading(tool) as file:
        return file.results().standing(), file.table("labels", Labels), file.records("alert", Alert)


def by_measure(answer):
    return {at["measure"]: at for at in answer["differences"]}


def test_a_new_unit_is_named_and_raises_one_alert(own, tmp_path):
    quiet = own.run(
        "drift",
        tool="disc",
        data="dated",
        reference="2025-01",
        current="2025-02",
        embedding="model",
    )
    assert {"model_unusual", "unusual"} & by_measure(quiet).keys() == {"model_unusual"}
    assert (quiet["verdict"], quiet["alert"], stored(own, "disc")[2]) == ("not_shown", None, [])
    answer = own.run("drift", tool="disc", data="dated")
    found = by_measure(answer)
    assert (answer["verdict"], answer["embedding"]) == ("changed", "both")
    assert (answer["reference"]["images"], answer["current"]["first"]) == (120, "2025-03-01")
    assert (found["scanner"]["what"], found["kvp"]["what"]) == ("<b>Mobile</b>", "80 kV")
    assert (found["kvp"]["reference"]["value"], found["kvp"]["current"]["value"]) == (0, 1 / 3)
    assert [found[at]["outcome"] for at in ("unusual", "age", "site", "exposure")] == [
        *("changed", "not_shown"),
        *["not_estimable"] * 2,
    ]
    again = own.run("drift", tool="disc", data="dated", current="2025-03", embedding="generic")
    (alert,) = stored(own, "disc")[2]
    assert answer["alert"] == again["alert"] == alert.id
    assert (alert.kind, str(alert.date)) == ("input", "2025-03-28")
    assert "need not mean worse performance" in alert.message
    scores = [by_measure(at)["score:nodule"] for at in (answer, again)]
    assert "model_unusual" in found.keys() - by_measure(again).keys()
    assert found["unusual"]["current"] == by_measure(again)["unusual"]["current"]
    assert scores[0]["current"]["value"] == scores[1]["current"]["value"]

    own.run("results score", model="disc", data="dated")
    watched = own.run("monitor", tool="disc", report=tmp_path / "now.pdf")
    assert alert.id in [at["id"] for at in watched["alerts"]]
    assert watched["status"]["standing"] == "alert"
    text = everything_in_pdf((tmp_path / "now.pdf").read_bytes())
    assert [word for word in (again["run"].encode(), b"<b>Mobile</b>") if word not in text] == []
    assert not [word for word in (b"009930", b"MRN8") if word in text]
    months = own.run("estimate", tool="disc")["findings"][0]["months"]
    assert ["inputs have changed" in str(at["caution"]) for at in months] == [False, False, True]
    earlier = own.run("monitor", tool="disc", as_of="2025-02-28", report=tmp_path / "then.pdf")
    assert alert.id not in [at["id"] for at in earlier["alerts"]]
    assert b"Mobile" not in everything_in_pdf((tmp_path / "then.pdf").read_bytes())


def test_a_tool_without_weights_is_compared_by_its_own_results(own):
    names = [accession(month, number) for month in (1, 2, 3) for number in range(A_MONTH)]
    flags = [name.startswith("00991") and name[-1] < "6" for name in names]
    results = Results.build(accession=names, finding=["Nodule"] * len(names), flag=flags)
    stock_tool(own.workspace, "vendor", results)
    asked = {"tool": "vendor", "data": "dated"}
    answer = own.run("drift", **asked, reference="2025-02", current="2025-01")
    found = by_measure(answer)["score:Nodule"]
    assert (answer["embedding"], answer["headline"]) == ("generic", "The scores have changed")
    assert (found["what"], found["current"]["value"]) == ("flagged", 0.6)
    assert "holds no weights" in answer["method"]
    march = own.run("drift", **asked, reference="2025-02", current="2025-03")
    assert accession(3, A_MONTH - 1) in [at["file"] for at in march["unusual"]]
    assert march["alert"] != answer["alert"]
    drawn = [own.run("drift", **asked, limit=50, seed=seed) for seed in (1, 1, 2)]
    assert (drawn[0]["current"]["images"], drawn[0]["current"]["available"]) == (50, 60)
    assert drawn[0]["differences"] == drawn[1]["differences"] != drawn[2]["differences"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"reference": "2025-01..2025-02", "current": "2025-02.."}, "overlap"),
        ({"current": "2026"}, "run from 2025-01-01 to 2025-03-28"),
        ({"reference": "2025-01-01"}, "3 patients, and needs at least 10"),
        ({"tool": "nothing"}, "no tool named"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(own, arguments, message):
    with pytest.raises(InputError, match=message):
        own.run("drift", **{"tool": "disc", "data": "dated"} | arguments)


def test_scores_feed_the_monitor_once(own, site, dated, tmp_path):
    folder = shutil.copytree(dated / "DICOM", tmp_path / "copy")
    own.run("data add", folder=folder, name="copy", labels=dated / "labels.csv")
    (folder / accession(1, 0)).write_bytes(b"cut")
    first = own.run("results score", model="disc", data="copy", tool="fed")
    (folder / accession(1, 1)).unlink()
    again = own.run("results score", model="disc", data="copy", tool="fed")
    assert [first[at] for at in ("added", "failed", "labels_added")] == [180, 1, 180]
    assert [again[at] for at in ("added", "corrected", "labels_added")] == [0, 0, 0]
    results, labels, _ = stored(own, "fed")
    assert results.status.tolist() == [FAILED] + [ANALYSED] * 179
    assert labels.value.tolist() == [0, 1] * 90
    described = (results.scanner, results.site, results.patient_class, results.sex)
    assert [at.at(2) for at in described] == ["Room 1", "North", "Inpatient", "M"]
    months = own.run("monitor", tool="fed", by="month")["periods"]
    assert [(at["studies"], at["failed"]) for at in months] == [(59, 1), (60, 0), (60, 0)]

    own.run("data add", folder=site.folder, name="site")
    undated = own.run("results score", model="disc", data="site", tool="undated")
    plain = list(site.plain_scores().values())
    results = stored(own, "undated")[0]
    assert undated["undated"] == len(plain)
    assert results.score == pytest.approx(plain, abs=0.01)
    assert results.flag.tolist() == [at >= 0.5 for at in plain]


def test_files_of_one_name_in_two_months_are_two_studies(own, tmp_path):
    chance = np.random.default_rng(0)
    for month in ("01", "02"):
        (folder := tmp_path / month).mkdir()
        Image.fromarray((disc_image(chance, 1) * 255).astype(np.uint8)).save(folder / "1.png")
        (table := tmp_path / f"{month}.csv").write_text(f"file,date\n1.png,2025-{month}-15")
        own.run("data add", folder=folder, name=month, labels=table)
    runs = [
        own.run("results score", model="disc", data=at, tool="png") for at in ("01", "02", "02")
    ]
    assert [(at["added"], at["corrected"], at["undated"]) for at in runs] == [
        *[(1, 0, 0)] * 2,
        (0, 0, 0),
    ]
    second = stored(own, "png")[0].accession.at(1)
    assert [at.data for at in own.execute(study_images, FindStudy(accession=second))] == ["02"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_features_are_what_the_last_layer_is_given(site):
    images = torch.rand(3, 1, 32, 32, generator=torch.Generator().manual_seed(0))
    network, cpu = copy.deepcopy(site.network), torch.device("cpu")
    compiled = torch.jit.trace(network, images.expand(-1, 3, -1, -1))
    assert tap_features(Scorer(compiled, card(), cpu), (32, 32)) is None
    with torch.no_grad():
        maps = network.forward_features(images.expand(-1, 3, -1, -1))
    features, _ = tap_features(Scorer(network, card(), cpu), (32, 32)).features_and_scores(images)
    assert features == pytest.approx(maps.mean(dim=(2, 3)).numpy(), abs=1e-5)


def test_fixed_features_need_no_torch():
    code = "import sys, overread.tasks.describing, overread.drift.comparison, overread.drift.trust"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)
