"""Which studies a default audit samples, where each has two images."""

import numpy as np
import pytest

from support.site import dicom, disc_image, save

STUDIES = 130
REQUEST = {"model": "disc", "shift": ["gaussian_noise=0.001,0.3"], "metric": ["auroc"]}


@pytest.fixture(scope="module")
def folders(session, tmp_path_factory):
    """The same studies twice, with their files named in opposite orders."""
    root, generator = tmp_path_factory.mktemp("pairs"), np.random.default_rng(0)
    for number in range(2 * STUDIES):
        study = number // 2
        pixels = np.rint(disc_image(generator, study % 2) * 4095).astype(np.uint16)
        header = {"PatientID": f"P{study}", "AccessionNumber": f"A{study}", "Modality": "DX"}
        image = dicom(pixels, WindowCenter=2048, WindowWidth=4096, **header)
        save(image, root / "forward" / f"{number:03d}.dcm")
        save(image, root / "backward" / f"{999 - number}.dcm")
    table = root / "labels.csv"
    table.write_text("accession,nodule\n" + "".join(f"A{at},{at % 2}\n" for at in range(STUDIES)))
    for name in ("forward", "backward"):
        session.run("data add", folder=root / name, name=name, labels=table)
    yield root
    for name in ("forward", "backward"):
        session.run("data remove", name=name, yes=True)


def test_the_sample_depends_on_neither_file_names_nor_studies_that_are_left_out(session, folders):
    forward, backward = (session.run("audit", data=at, **REQUEST) for at in ("forward", "backward"))
    assert all(cell["stopped_early"] for cell in forward["cells"])
    assert backward["provenance"]["scores_computed"] == 0
    assert [at["value"] for at in backward["results"]] == pytest.approx(
        [at["value"] for at in forward["results"]]
    )
    for study in range(30):
        (folders / "forward" / f"{2 * study:03d}.dcm").unlink()
    damaged = session.run("audit", data="forward", **REQUEST)
    assert damaged["data"]["cases"] == 100
    assert [cell["verdict"] for cell in damaged["cells"]] == ["holds", "breaks"]
    assert min(cell["change"]["n"] for cell in damaged["cells"]) >= 30
