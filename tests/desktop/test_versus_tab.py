import shutil

from overread_desktop.dialogs.add_model.dialog import AddModelDialog
from overread_desktop.dialogs.export_report import ExportReportDialog
from overread_desktop.widgets.basics import choose
from support.site import CARD


def add_as_new_version(user, file, name):
    user.window.add_tool(file)
    dialog = user.dialog(AddModelDialog)
    for action in ("Next", "Next", "Next", "Skip the check"):
        user.press(action, dialog)
        user.wait()
    assert not dialog.naming.new_version.isVisible()
    user.type(dialog.naming.name, name)
    assert dialog.naming.new_version.isVisible()
    dialog.naming.new_version.setChecked(True)
    user.press("Add tool", dialog)
    user.wait()


def test_a_new_version_is_added_and_compared_on_an_earlier_plan(
    site, session, open_window, tmp_path
):
    larger = shutil.copy(site.weights, tmp_path / "larger.pth")
    larger.with_suffix(".toml").write_text(CARD.replace("[32, 32]", "[48, 48]"))
    user = open_window(tmp_path / "workspace", warm=session)
    window, session = user.window, user.window.backend.session
    session.run("model add", file=site.weights, name="disc")
    session.run("data add", folder=site.folder, name="site", labels=site.table)
    plan = {"shift": ["gaussian_blur=1"], "metric": ["auroc"]}
    earlier = session.run("audit", model="disc", data="site", split="test", **plan)
    window.go_to(window.audit)
    user.wait()
    add_as_new_version(user, larger, "disc")
    # The weights are the same, but the first version's audit says nothing of this one.
    assert window.overview.cards["disc"].audit.headline.text() == "Not audited yet"
    assert "disc, version 1, on site" in window.audit.runs.itemText(0)

    steps, tab = window.audit.steps, window.audit.versus
    steps.setCurrentIndex([steps.tabText(at) for at in range(steps.count())].index("Two models"))
    choose(tab.form.plan, earlier["run"])
    choose(tab.form.split, "test")
    user.press("Compare", tab)
    user.wait(lambda: tab.comparison)

    shown = tab.comparison
    assert (shown.a.title, shown.b.title, shown.studies) == ("disc@2", "disc@1", 40)
    assert [(cell.shift, cell.level) for cell in shown.cells[1:]] == [("gaussian_blur", 1)]
    assert any("48×48 and 32×32" in note for note in shown.notes)
    user.press("Export signed PDF", tab)
    user.dialog(ExportReportDialog).out.set_path(tmp_path / "compared.pdf")
    user.press("Sign and export")
    user.wait((tmp_path / "compared.pdf").exists)
