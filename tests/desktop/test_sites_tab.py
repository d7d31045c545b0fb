from overread_desktop.pages.audit.page import AuditPage
from overread_desktop.pages.audit.sites.tab import SitesTab
from overread_desktop.widgets.basics import choose
from support.two_sites import write_rings


def test_two_sites_are_compared_reopened_and_sent_to_the_plan(
    site, session, tmp_path, open_window, qtbot
):
    user = open_window(tmp_path / "workspace", warm=session)
    backend, page = user.window.backend, user.window.findChild(AuditPage)
    backend.session.run("model add", file=site.weights, name="disc")
    backend.session.run("data add", folder=write_rings(tmp_path / "a", 16, 1), name="here")
    tighter = write_rings(tmp_path / "b", 16, 2, kept=0.7)
    backend.session.run("data add", folder=tighter, name="there")
    backend.refresh()
    user.window.go_to(page)
    titles = [page.steps.tabText(at) for at in range(page.steps.count())]
    page.steps.setCurrentIndex(titles.index("Two sites"))
    user.wait()
    tab = page.sites
    assert tab.comparison is None

    choose(tab.form.data, "here")
    user.press("Compare", tab)
    user.wait(lambda: tab.pictures.viewers[2].picture is not None)
    assert tab.verdict.headline.text().startswith("Tighter framing")
    before, after, other = (at.picture.values for at in tab.pictures.viewers)
    assert abs(after - other).mean() < abs(before - other).mean() / 2

    user.press("Audit under these shifts", tab)
    assert (page.form.data.currentData(), page.form.target.currentData()) == ("here", "there")

    qtbot.addWidget(later := SitesTab(backend))
    later.show()
    user.wait(lambda: later.comparison)
    later.close()
    assert later.comparison.run == tab.comparison.run
