from PySide6.QtCore import Qt


def say(user, text):
    dock = user.window.assistant
    user.type(dock.field, text)
    user.qtbot.keyClick(dock.field, Qt.Key.Key_Return)
    user.wait()
    return dock.turns[-1]


def test_the_dock_runs_jobs_on_what_is_open_and_waits_for_approval(
    open_window, session, site, tmp_path
):
    user = open_window(tmp_path / "workspace", warm=session)
    window, own = user.window, user.window.backend.session
    own.run("model add", file=site.weights, name="disc")
    for name in ("another", "site"):
        own.run("data add", folder=site.folder, name=name, labels=site.table)
    window.go_to(window.audit)
    user.wait()
    window.audit.form.data.setCurrentText("site")
    user.press("Assistant")

    turn = say(user, "audit this model under noise")
    (step,) = turn.steps
    assert (step.step.outcome, step.step.arguments["data"]) == ("done", "site")
    assert step.step.pictures[0].is_file()
    user.press("Detail", turn)
    assert step.detail.isVisible()
    user.press(f"From run {step.step.run}", turn)
    user.wait(lambda: window.audit.results.audit)
    assert window.audit.results.audit.run == step.step.run
    assert window.width() <= 1366

    turn = say(user, "remove the data set another")
    assert len(own.run("list")["datasets"]) == 2
    user.press("Approve", turn)
    user.wait()
    assert [each.name for each in window.backend.contents.datasets] == ["site"]

    user.type(window.assistant.field, "audit disc on site under blur, exhaustively")
    user.press("Send")
    user.press("Stop")
    user.wait(window.assistant.send.isVisible)
    assert len(window.backend.contents.audits) == 1
