import pytest

from overread.inference.devices import available_devices
from support.dated_site import beside
from support.explained import QUICK, a_case, plain_score, read_png, stock

GPU = available_devices()[0].type
pytestmark = [pytest.mark.gpu, pytest.mark.skipif(GPU == "cpu", reason="There is no GPU.")]


@pytest.mark.parametrize("generator", ["prior", "transplant"])
def test_an_edit_made_on_the_gpu_clears_the_flag_on_the_cpu(site, session, tmp_path, generator):
    asked = {"case": a_case(site, finding=True)[0], "generator": generator, "device": GPU}
    with beside(session, tmp_path / "workspace") as own:
        stock(own, site, tmp_path)
        made = own.run("explain", **QUICK, **asked, unmarked=True, out=tmp_path / "images")
    (case,) = made["cases"]
    assert made["device"].startswith(GPU)
    assert {edit["generator"] for edit in case["candidates"]} == {generator}
    score = plain_score(site, read_png(case["counterfactual"]))
    assert score == pytest.approx(case["candidates"][case["best"]]["score"], abs=1e-3)
    assert score < 0.5
