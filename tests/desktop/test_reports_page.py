from overread_desktop.dialogs.make_key import MakeKeyDialog
from overread_desktop.pages.reports.dialogs import ApproveDialog, CommitteeDialog
from support import governed
from support.dated_site import beside


def test_a_report_is_written_approved_with_a_new_key_and_found_in_the_history(
    open_window, session, tmp_path
):
    with beside(session, tmp_path / "workspace") as own:
        labels = governed.add_tool(own, tmp_path)
        run = own.run("accept", tool="T", labels=labels, require=["sensitivity>=0.6"])["run"]
    user = open_window(tmp_path / "workspace", session)
    window, page = user.window, user.window.reports

    window.go_to(window.settings)
    user.press("Make a personal key…")
    dialog = user.dialog(MakeKeyDialog)
    for field, text in (
        (dialog.name, "Chair"),
        (dialog.password, "a long password"),
        (dialog.again, "a long passwort"),
        (dialog.out.edit, tmp_path / "chair.p12"),
    ):
        user.type(field, text)
    user.press("Make the key", dialog)
    assert "differ" in dialog.problem.headline.text()
    user.type(dialog.again, "a long password")
    user.press("Make the key", dialog)
    user.wait((tmp_path / "chair.p12").exists)

    window.go_to(page)
    user.press("Committee report…")
    dialog = user.dialog(CommitteeDialog)
    user.type(dialog.out.edit, tmp_path / "committee.pdf")
    user.press("Sign as author", dialog)
    user.wait(lambda: page.table.rows)
    assert page.outcome.headline.text().startswith("T: It met its criteria")

    user.press("Approve a report…")
    dialog = user.dialog(ApproveDialog)
    assert dialog.file.path() == tmp_path / "committee.pdf"
    user.type(dialog.out.edit, tmp_path / "approved.pdf")
    user.type(dialog.keys.key.edit, tmp_path / "chair.p12")
    user.type(dialog.keys.password, "a long password")
    user.press("Sign as approver", dialog)
    user.wait(lambda: len(page.table.rows) == 2)
    assert page.outcome.headline.text() == "approved.pdf is unchanged, but a signer is not trusted"

    page.tabs.setCurrentWidget(page.history)
    user.wait(lambda: page.history.table.rows)
    deeds = page.history.table.rows
    assert (deeds[0].action, deeds[0].by) == ("signed", "Chair")
    page.history.table.selectRow([deed.run for deed in deeds].index(run))
    user.press("Repeat this run")
    user.wait()
    assert page.outcome.headline.text().endswith(f"figures of run {run} agree.")
