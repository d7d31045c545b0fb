import shutil

from overread_desktop.dialogs.add_studies import AddStudiesDialog
from overread_desktop.dialogs.inclusion_rules import InclusionRulesDialog
from support.images import CORONAL, ct_slice, save_all


def test_a_dropped_archive_is_scrolled_through_and_narrowed_by_rules(open_window, tmp_path):
    save_all([ct_slice(10 * at, 2.5 * at) for at in range(5)], tmp_path / "in/a")
    coronal = [ct_slice(0, (0, at, 0), CORONAL, SeriesInstanceUID="2.25.9") for at in range(3)]
    save_all(coronal, tmp_path / "in/b")
    shutil.make_archive(tmp_path / "export", "zip", tmp_path / "in")
    user = open_window(tmp_path / "workspace")
    page, pane = user.window.studies, user.window.studies.case_viewer

    user.press("Studies")
    user.window.take_files([tmp_path / "export.zip"])
    dialog = user.dialog(AddStudiesDialog)
    user.type(dialog.name, "CT")
    user.press("Add studies", dialog)
    user.wait(lambda: pane.viewer.picture)
    assert page.summary.text().startswith("2 volumes in 1 study")
    assert (pane.place.text(), pane.viewer.picture.values.max()) == ("Slice 3 of 5  ·  5.0 mm", 20)

    pane.viewer.view.set_window((0, 5))
    pane.viewer.stepped.emit(9)
    user.wait()
    assert (pane.place.text(), pane.viewer.picture.values.max()) == ("Slice 5 of 5  ·  10.0 mm", 40)
    assert (pane.viewer.view.window, page.table.current().file) == ((0, 5), "a/IM0")

    user.press("Inclusion rules…")
    rules = user.dialog(InclusionRulesDialog)
    rules.views["AXIAL"].click()
    assert rules.outcome.text() == "Includes 1 of 2 images."
    user.press("Apply", rules)
    user.wait(lambda: page.left_out.rows)
    assert "view AXIAL" in page.rules.text()
    assert [(kind, each.file) for kind, each in page.left_out.rows] == [("Not included", "b/IM0")]
