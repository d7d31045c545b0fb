from overread import Session
from overread_desktop.pages.audit.page import AuditPage
from overread_desktop.widgets.basics import choose
from support.two_sites import write_rings


def test_two_sites_are_compared_reopened_and_sent_to_the_plan(site, tmp_path, open_window):
    with Session(tmp_path / "workspace") as session:
        session.run("model add", file=site.weights, name="disc")
        session.run("data add", folder=write_rings(tmp_path / "a", 16, 1), name="here")
        session.run("data add", folder=write_rings(tmp_path / "b", 16, 2, kept=0.7), name="there")

    def open_tab():
        user = open_window(tmp_path / "workspace")
        page = user.window.findChild(AuditPage)
        user.window.go_to(page)
        titles = [page.steps.tabText(at) for at in range(page.steps.count())]
        page.steps.setCurrentIndex(titles.index("Two sites"))
        user.wait()
        return user, page, page.sites

    user, page, tab = open_tab()
    assert tab.comparison is None
    choose(tab.form.data, "here")
    user.press("Compare", tab)
    user.wait(lambda: tab.pictures.viewers[2].picture is not None)
    assert tab.verdict.headline.text().startswith("Tighter framing")
    before, after, other = (at.picture.values for at in tab.pictures.viewers)
    assert abs(after - other).mean() < abs(before - other).mean() / 2
    run = tab.comparison.run
    user.window.close()

    user, page, tab = open_tab()
    assert tab.comparison.run == run
    user.press("Audit under these shifts", tab)
    assert (page.form.data.currentData(), page.form.target.currentData()) == ("here", "there")
