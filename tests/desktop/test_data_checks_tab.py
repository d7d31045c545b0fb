from PySide6.QtWidgets import QLabel

from overread import Session
from overread_desktop.backend import Backend
from overread_desktop.pages.audit.data_checks.tab import DataChecksTab


def test_studies_are_checked_by_button(qtbot, site, tmp_path):
    session = Session(tmp_path)
    session.run("data add", folder=site.folder, name="site", labels=site.table)
    backend = Backend(session)
    try:
        qtbot.addWidget(tab := DataChecksTab(backend))
        assert not tab.start.isEnabled()
        backend.contents_changed.connect(tab.show_contents)
        backend.refresh()
        qtbot.waitUntil(tab.start.isEnabled, timeout=120_000)
        tab.start.click()
        qtbot.waitUntil(lambda: backend.idle, timeout=120_000)
        assert "120 studies of site" in tab.outcome.headline.text()
        assert "✔ None of 60 patients." in [each.text() for each in tab.findChildren(QLabel)]
    finally:
        backend.close()
