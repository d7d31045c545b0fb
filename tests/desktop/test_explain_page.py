from PySide6.QtCore import QPoint, Qt

from overread_desktop.dialogs.export_report import ExportReportDialog
from overread_desktop.pages.explain.options import BOX
from overread_desktop.pages.explain.page import CASES
from overread_desktop.widgets.basics import choose
from support.explained import QUICK, a_case, plain_score, stock
from support.pdf import pdf_text


def test_a_case_is_asked_about_explained_morphed_and_reported(
    site, session, tmp_path, open_window, qtbot, monkeypatch
):
    user = open_window(tmp_path / "workspace", warm=session)
    page, start = user.window.explain, user.window.explain.start
    stock(user.window.backend.session, site, tmp_path)
    usual = start.options.arguments
    monkeypatch.setattr(start.options, "arguments", lambda: usual() | QUICK)
    user.press("Explain")
    user.wait(lambda: start.table.rows)
    file, _ = a_case(site, finding=True)
    user.type(start.search, file)
    viewer = start.case_viewer.viewer
    user.wait(lambda: viewer.picture)

    user.press("What is flagged?")
    user.wait(lambda: viewer.boxes)
    assert start.answer.text().startswith("Nodule is flagged")

    choose(start.options.region, BOX)
    user.press("Explain this image")
    assert "draw the box" in start.problem.headline.text()
    corner = QPoint(viewer.width() - 1, viewer.height() - 1)
    qtbot.mousePress(viewer, Qt.MouseButton.LeftButton, pos=QPoint(1, 1))
    qtbot.mouseMove(viewer, corner)
    qtbot.mouseRelease(viewer, Qt.MouseButton.LeftButton, pos=corner)
    assert str(viewer.drawn) == "0,0,32,32"
    user.press("Explain this image")
    view = page.cases.view
    user.wait(lambda: page.steps.currentIndex() == CASES and view.panes.edited.picture)
    assert view.verdict.headline.text().startswith("An edit clears the flag")
    assert len(view.candidates.rows) == 5

    view.panes.slider.setValue(45)
    user.wait()
    shown = plain_score(site, view.panes.edited.picture.values)
    assert f"{shown:.3f}" in view.panes.live.text()

    user.press("Add to report")
    user.wait()
    user.press("Signed report (1)…")
    dialog = user.dialog(ExportReportDialog)
    dialog.out.set_path(pdf := tmp_path / "cases.pdf")
    user.press("Sign and export", dialog)
    user.wait(pdf.exists)
    assert "Explained cases of disc" in pdf_text(pdf)[0]
