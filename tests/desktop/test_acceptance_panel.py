import numpy as np

from overread.domain.results import Results
from overread_desktop.pages.monitor.acceptance.dialogs import AcceptDialog, CriteriaDialog
from overread_desktop.widgets.chart_view import ChartView
from support.deployed import stock_tool


def test_criteria_are_set_and_a_tool_is_tested_by_button(open_window, tmp_path):
    studies, truth = [f"A{number}" for number in range(200)], np.arange(200) % 2
    flags = truth & (np.arange(200) >= 10)
    for name in ("one", "two"):
        results = Results.build(accession=studies, finding=["Mass"] * 200, flag=flags)
        stock_tool(tmp_path / "w", name, results)
    table = tmp_path / "labels.csv"
    table.write_text("accession,mass\n" + "\n".join(map("{},{}".format, studies, truth)))
    user = open_window(tmp_path / "w")
    monitor, panel = user.window.monitor, user.window.monitor.acceptance
    monitor.open_tool("one", panel)
    user.window.go_to(monitor)
    user.wait(lambda: panel.history)

    user.press("Set criteria…")
    dialog = user.dialog(CriteriaDialog)
    user.type(dialog.criteria.rows[0].bar, "0.85")
    user.press("Set criteria", dialog)
    assert "as a percentage" in dialog.problem.headline.text()
    user.type(dialog.criteria.rows[0].bar, "85")
    user.press("Set criteria", dialog)
    user.wait(lambda: panel.history.in_force)

    user.press("New test…")
    dialog = user.dialog(AcceptDialog)
    assert not dialog.threshold.isEnabled()
    user.type(dialog.labels.edit, table)
    user.type(dialog.prevalence, "2")
    user.type(dialog.volume, "100")
    user.press("Run test", dialog)
    user.wait(
        lambda: panel.test and not any(at.image.isNull() for at in panel.findChildren(ChartView))
    )
    assert (panel.test.verdict, panel.test.criteria_origin.timing) == ("pass", "beforehand")
    assert round(panel.test.local[0].missed_per_day.value, 9) == 0.1

    monitor.open_tool("two", panel)
    assert panel.test is None
    user.wait(lambda: panel.history)
    assert not panel.runs.count()
