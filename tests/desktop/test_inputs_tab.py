from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from overread.domain.results import Results
from overread_desktop.dialogs.study_viewer import StudyViewer, open_study
from overread_desktop.pages.monitor.inputs.dialogs import CompareDialog, FeedDialog
from support.dated_site import A_MONTH, accession, beside, build_dated_site, on_workers_of
from support.deployed import stock_tool


def inputs_tab(user, name):
    user.press("Monitor")
    monitor = user.window.monitor
    monitor.open_tool(name, monitor.inputs)
    user.wait()
    return monitor.inputs


def words(widget):
    return " ".join(at.text() for at in widget.findChildren(QLabel) if at.isVisible())


def test_from_a_checkpoint_to_the_oddest_film_and_an_alert(open_window, session, site, tmp_path):
    images = build_dated_site(tmp_path) / "DICOM"
    with beside(session, tmp_path / "workspace") as own:
        own.run("model add", file=site.weights, name="disc")
        own.run("data add", folder=images, name="dated")
    user = open_window(tmp_path / "workspace")
    with on_workers_of(session, user.window.backend.session):
        tab = inputs_tab(user, "disc")
        user.press("Add a checkpoint’s scores…")
        user.press("Score", user.dialog(FeedDialog))
        user.wait()
        assert "Scored 180 studies" in tab.fed.headline.text()

        user.press("Compare images…")
        dialog = user.dialog(CompareDialog)
        user.type(dialog.after.first, "03/01/2025")
        user.press("Compare", dialog)
        user.wait()
        assert "03/01/2025" in dialog.problem.headline.text()
        user.type(dialog.after.first, "2025-03")
        dialog.embedding.setCurrentIndex(1)
        user.press("Compare", dialog)
        user.wait(lambda: tab.drift.isVisible())
        assert tab.drift.verdict.headline.text() == "The inputs have changed"
        assert "compared by fixed features" in words(tab)
        cells = tab.drift.table.model()
        rows = [[cells.index(row, at).data() for at in range(5)] for row in range(cells.rowCount())]
        assert ["0.0%", "33.3%", "80 kV"] in [at[2:] for at in rows if at[0] == "Tube voltage"]

        user.press("Compare images…")
        dialog = user.dialog(CompareDialog)
        assert dialog.before.period() == "2025-01-01..2025-02-28"
        user.press("Cancel", dialog)

        thumbnails = tab.drift.gallery.thumbnails
        assert not [at for at in thumbnails if at.icon().isNull()]
        negative = accession(3, A_MONTH - 1)
        (odd,) = (at for at in thumbnails if negative in at.toolTip())
        user.qtbot.mouseClick(odd, Qt.MouseButton.LeftButton)
        user.wait()
        viewer = user.dialog(StudyViewer)
        assert viewer.choice.currentText().startswith(negative)
        user.press("Close", viewer)

        for wanted, is_held in ((negative, True), ("elsewhere", False)):
            viewer = open_study(tab, user.window.backend, wanted)
            user.wait()
            assert viewer.case_viewer.isVisible() == is_held
            assert ("holds no images of this study" in words(viewer)) != is_held
            user.press("Close", viewer)

        user.window.monitor.open_tool("disc")
        user.wait()
        assert "input" in [at.alert.kind for at in user.window.monitor.rates.side.alerts.cards]


def test_an_estimate_comes_with_its_assumptions_or_not_at_all(open_window, tmp_path):
    # 100 flags at 0.8 hold 80 cases, and 400 others at 0.05 hide 20.
    results = Results.build(
        accession=[f"A{at}" for at in range(500)],
        finding=["Bleed"] * 500,
        day=[date(2025, 1, 10).toordinal()] * 500,
        score=[0.8] * 100 + [0.05] * 400,
        flag=[1] * 100 + [0] * 400,
    )
    stock_tool(tmp_path, "vouched", results, calibrated=True)
    stock_tool(tmp_path, "unproven", results)
    user = open_window(tmp_path)
    tab = inputs_tab(user, "vouched")
    assert "No images to compare" in words(tab)
    assert not tab.compare.isEnabled()

    user.press("Estimate without labels")
    user.wait()
    shown = [value.text() for value, _ in tab.estimate.figures.values()]
    assert shown == ["≈20", "≈80%", "≈95%", "≈80%"]
    assert all(at in words(tab) for at in ("not measurements", "still calibrated", "vouches"))

    inputs_tab(user, "unproven")
    assert "not known to be calibrated" in words(tab)
    assert not tab.estimate.answer.isVisible()
