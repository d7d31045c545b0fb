import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from overread.audit.plan_checks import settle
from overread.domain import catalogue
from overread.domain.cases import Dataset
from overread.domain.plan import AuditPlan, Condition
from overread_desktop.pages.audit.plan_editor import PlanEditor
from overread_desktop.pages.audit.thumbnails import PAIRS_PER_PAGE

LEFT = Qt.MouseButton.LeftButton


def test_a_tile_leads_to_the_cases_that_flipped(open_window, session, qtbot):
    request = {"shift": ["brightness=1.001,0.3", "slice_thickness=5"], "no_probes": True}
    audit = session.run("audit", model="disc", data="site", **request)
    user = open_window(session.workspace, warm=session)
    user.window.overview.result_wanted.emit(audit["run"])
    results = user.window.audit.results
    cases, heat_map = results.detail.cases, results.heat_map
    results.tabs.setCurrentWidget(results.shifts)
    user.wait(lambda: heat_map.hotspots)

    def click_tile(level):
        key = Condition(shift="brightness", level=level)
        tile = next(spot for spot in heat_map.hotspots if spot.key == key)
        qtbot.mouseClick(heat_map, LEFT, pos=heat_map.box_of(tile).center().toPoint())

    # Single images have no slices to thicken, which must not read as a shift that did no harm.
    assert results.audit.untested == {Condition(shift="slice_thickness", level=5)}
    figures = results.shifts.figures.model()
    shown = {figures.index(at, 0).data() for at in range(figures.rowCount())}
    assert {at.split()[0] for at in shown} == {"Unchanged", "Brightness"}

    click_tile(1.001)
    assert cases.count.text().startswith("None of the")
    assert cases.message.isVisible()

    click_tile(0.3)
    gallery, rows = cases.gallery, cases.gallery.rows
    user.wait(lambda: rows.pages)
    scored = sum(
        at["n"]
        for at in audit["results"]
        if at["level"] == 0.3 and at["metric"] in ("sensitivity", "specificity")
    )
    assert scored < 120
    assert cases.count.text() == f"{rows.rowCount()} of {scored} scored studies changed"
    last_page = (rows.rowCount() - 1) // PAIRS_PER_PAGE
    assert last_page not in rows.pages
    gallery.scrollToBottom()
    user.wait(lambda: last_page in rows.pages)
    assert last_page // 2 not in rows.pages

    last = rows.rowCount() - 1
    qtbot.mouseClick(gallery.viewport(), LEFT, pos=gallery.visualRect(rows.index(last)).center())
    pair = cases.pair
    user.wait(lambda: pair.shifted.picture)
    assert rows.listed.example(last).image[:8] in pair.case.text()
    assert pair.before.text().split(",")[0] != pair.after.text().split(",")[0]
    assert np.allclose(pair.shifted.picture.values, 0.3 * pair.original.picture.values)

    # The mild level needed more studies to settle, so its last were not scored at the severe one.
    click_tile(1.001)
    scores, severe = rows.listed.scores, Condition(shift="brightness", level=0.3)
    order = scores.changes(rows.listed.condition, "nodule").order
    cases.open_pair(list(scores.scored(severe, "nodule")[list(order)]).index(False))
    results.detail.slider.setValue(results.audit.plan.sweep("brightness").index(severe))
    user.wait(lambda: pair.original.picture)
    assert (pair.shifted.picture, pair.after.text()) == (None, "")


def test_the_plan_takes_every_shift_of_the_modality_and_the_further_checks(qtbot):
    qtbot.addWidget(editor := PlanEditor())
    dataset = Dataset.model_construct(colour=False, columns=("ward", "nodule"))
    editor.show_plan(settle(AuditPlan(), labelled=True), "radiograph", dataset)
    scenario = next(iter(catalogue.scenarios().values()))
    actions = {at.text(): at for at in editor.shifts.menu.findChildren(QAction)}
    assert {at.title for at in catalogue.shifts().values()} <= actions.keys()
    actions["All shifts for this modality"].trigger()
    with qtbot.waitSignal(editor.changed):
        actions[scenario.title].trigger()
    editor.checks.probes.setChecked(False)
    editor.checks.columns["ward"].setChecked(True)
    editor.checks.specificity.setValue(92.5)
    chosen = editor.arguments()
    names = {at.name for at in chosen["plan"].shifts}
    assert {"scatter", "rotation", scenario.name} <= names
    assert not {"hue", "ghosting"} & names
    assert not chosen["plan"].probes
    assert [(at.measure, at.bar) for at in chosen["plan"].floors] == [("specificity", 0.925)]
    assert "specificity 92.5%" in editor.tabs.tabText(2)
    assert (chosen["subgroup"], chosen["exhaustive"]) == (("ward",), False)
