from PySide6.QtWidgets import QLabel

from overread_desktop.widgets.basics import choose


def test_studies_are_checked_by_button(open_window, session):
    user = open_window(session.workspace, warm=session)
    page, tab = user.window.audit, user.window.audit.data_checks
    user.window.go_to(page)
    page.steps.setCurrentIndex(page.steps.count() - 1)
    choose(tab.data, "site")
    user.press("Check the studies", tab)
    user.wait(lambda: tab.checked)
    assert "120 studies of site" in tab.outcome.headline.text()
    assert "✔ None of 60 patients." in [each.text() for each in tab.findChildren(QLabel)]
