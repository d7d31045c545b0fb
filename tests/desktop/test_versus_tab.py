import shutil

from overread_desktop.pages.audit.versus.tab import SignComparisonDialog
from overread_desktop.widgets.basics import choose
from support.site import CARD


def shown_tab(user):
    page = user.window.audit
    user.window.go_to(page)
    titles = [page.steps.tabText(at) for at in range(page.steps.count())]
    page.steps.setCurrentIndex(titles.index("Two models"))
    return page.versus


def test_two_models_are_compared_on_an_earlier_plan_and_signed(site, open_window, tmp_path):
    larger = shutil.copy(site.weights, tmp_path / "larger.pth")
    larger.with_suffix(".toml").write_text(CARD.replace("[32, 32]", "[48, 48]"))
    user = open_window(tmp_path / "workspace")
    session = user.window.backend.session
    session.run("model add", file=site.weights, name="disc")
    session.run("model add", file=larger, name="larger")
    session.run("data add", folder=site.folder, name="site", labels=site.table)
    plan = {"shift": ["gaussian_blur=1"], "metric": ["auroc"]}
    earlier = session.run("audit", model="disc", data="site", split="test", **plan)
    tab = shown_tab(user)
    user.wait(tab.form.compare.isEnabled)
    choose(tab.form.plan, earlier["run"])
    choose(tab.form.split, "test")
    user.press("Compare", tab)
    user.wait(lambda: tab.comparison)

    shown = tab.comparison
    assert (shown.a.title, shown.b.title, shown.studies) == ("disc", "larger", 40)
    assert [(cell.shift, cell.level) for cell in shown.cells[1:]] == [("gaussian_blur", 1)]
    assert any("32×32 and 48×48" in note for note in shown.notes)
    user.press("Export signed PDF", tab)
    user.dialog(SignComparisonDialog).out.set_path(tmp_path / "compared.pdf")
    user.press("Sign and export")
    user.wait((tmp_path / "compared.pdf").exists)
