import numpy as np
import pytest
from PySide6.QtWidgets import QLabel, QMessageBox

from overread import Session
from overread.domain.errors import Cancelled
from overread.domain.results import Results
from overread.domain.training import Curve, CurvePoint
from overread.jobs.job import Progress
from overread.operations.learning.resuming import resumable
from overread.operations.operation import Context, Request, operation
from overread.operations.training.requests import Train
from overread_desktop.dialogs.export_report import ExportReportDialog
from overread_desktop.pages.repair import dialogs
from overread_desktop.pages.repair.page import PROGRESS, RESULTS, START, TRAIN
from overread_desktop.pages.repair.results import NOTES
from overread_desktop.pages.repair.wording import for_window
from overread_desktop.widgets.basics import choose
from support.candidates import stock_model, stock_repair
from support.deployed import stock_tool
from support.gates import cohort, gate_of
from support.labelled import FIRST_DAY

WHO = "Lead radiologist"


def texts(widget):
    return " | ".join(at.text() for at in widget.findChildren(QLabel) if at.isVisible())


def with_candidates(open_window, folder, **verdicts):
    stock_model(folder, "chest")
    for name, verdict in verdicts.items():
        stock_model(folder, name, name.encode())
        stock_repair(folder, "chest", name, verdict)
    return open_window(folder)


def open_candidate(user, name):
    window = user.window
    window.overview.repair_wanted.emit(window.backend.contents.candidate(name).run)
    results = window.repair.results
    user.wait(lambda: results.isEnabled() and results.candidate.candidate == name)
    return results


def test_a_candidate_is_approved_by_name_and_rolled_back(open_window, tmp_path):
    user = with_candidates(open_window, tmp_path / "w", better="accepted")
    window, cards = user.window, user.window.overview.cards
    assert list(cards) == ["chest"]
    assert window.monitor.tools.count() == window.repair.start.subject.tool.count() == 1
    assert "A candidate waits for approval" in texts(cards["chest"])
    user.press("Review")
    results = window.repair.results
    user.wait(lambda: results.candidate)
    assert results.isVisible()
    assert not results.roll_back.isVisible()

    user.press("Approve…")
    dialog = user.dialog(dialogs.ApproveDialog)
    assert "its manufacturer in law" in texts(dialog)
    user.press("Approve", dialog)
    assert "Give your name" in texts(dialog)
    user.type(dialog.by, WHO)
    user.press("Approve", dialog)
    user.wait(lambda: results.candidate.standing == "approved")
    assert f"version 2. Decided by {WHO}" in texts(results)
    assert "not what runs on patients" in texts(results)
    assert not results.approve.isVisible()
    assert window.overview.cards["chest"].candidate.isHidden()

    user.press("Roll back…")
    dialog = user.dialog(dialogs.RollBackDialog)
    user.type(dialog.by, WHO)
    user.press("Roll back", dialog)
    user.wait(lambda: results.candidate.standing == "rolled_back")
    chest = next(at for at in window.backend.contents.models if at.name == "chest")
    assert (chest.version, chest.weights.read_bytes()) == (3, b"first")
    assert not results.roll_back.isVisible()


def test_only_a_reason_approves_the_inconclusive_and_nothing_the_rejected(open_window, tmp_path):
    user = with_candidates(open_window, tmp_path / "w", worse="rejected", unsure="inconclusive")
    results = open_candidate(user, "worse")
    assert not results.approve.isEnabled()
    assert "can never be approved" in texts(results)
    assert results.tabs.tabText(results.tabs.currentIndex()).startswith("What got worse")

    runs = user.window.repair.runs
    runs.setCurrentIndex(1 - runs.currentIndex())
    # The rejected one's figures are still on screen.
    assert not results.isEnabled()
    user.wait(results.isEnabled)
    user.press("Approve…")
    dialog = user.dialog(dialogs.ApproveDialog)
    user.type(dialog.by, WHO)
    user.press("Approve", dialog)
    assert "give your reason" in texts(dialog)
    user.type(dialog.despite, "The old scanner is gone")
    user.press("Approve", dialog)
    user.wait(lambda: results.candidate.approval)
    assert results.candidate.candidate == "unsure"
    assert results.candidate.approval.despite == "The old scanner is gone"


def test_more_missed_cases_are_put_before_whoever_approves(open_window, tmp_path):
    stock_model(tmp_path / "w", "chest")
    stock_model(tmp_path / "w", "stricter", b"stricter")
    gate = gate_of(cohort("old", 300, (3, 135), (21, 45)))
    stock_repair(tmp_path / "w", "chest", "stricter", gate=gate)
    user = open_window(tmp_path / "w")
    assert "but misses more" in texts(open_candidate(user, "stricter"))
    user.press("Approve…")
    assert "from 99.0% to 93.0%" in texts(user.dialog(dialogs.ApproveDialog))


def test_a_candidate_whose_original_is_gone_is_marked(open_window, tmp_path):
    user = with_candidates(open_window, tmp_path / "w", better="accepted")
    user.press("Remove")
    user.wait(lambda: user.window.findChild(QMessageBox))
    user.press("Remove", user.dialog(QMessageBox))
    user.wait(lambda: "better" in user.window.overview.cards)
    assert "A candidate, not a tool in use" in texts(user.window.overview.cards["better"])


@pytest.mark.parametrize(("library", "trains"), [("timm", True), ("onnxruntime", False)])
def test_a_graph_gets_only_the_cheap_remedies(open_window, tmp_path, library, trains):
    model = stock_model(tmp_path / "w", "chest").model_copy(update={"library": library})
    user = open_window(tmp_path / "w")
    start, contents = user.window.repair.start, user.window.backend.contents
    start.options.learning.steps.setText("7")
    start.show_contents(contents.model_copy(update={"models": (model,)}))
    assert start.remedies.boxes["fine_tuning"].isEnabled() == trains
    assert ("not trained" in start.remedies.texts["batch_norm"].text()) != trains
    assert start.options.arguments().get("steps") == (7 if trains else None)
    assert start.remedies.asked == ()
    start.remedies.boxes["threshold"].setChecked(False)
    assert start.remedies.asked == ("recalibration", *("batch_norm", "fine_tuning") * trains)
    assert not start.start.isEnabled()
    assert "Add labelled studies" in start.hint.text()
    user.window.audit.results.repair_wanted.emit("chest", "an-audit-of-an-older-version")
    assert "cannot guide a repair" in texts(start)


def test_a_confirmed_decline_leads_to_a_proposal_for_the_vendor(open_window, tmp_path):
    generator, half = np.random.default_rng(0), np.repeat([0, 1], 1500)
    truth = generator.random(len(half)) < 0.3
    score = 1 / (1 + np.exp(2 - 4 * truth + 2 * half - generator.normal(size=len(half))))
    names = [f"A{number}" for number in range(len(half))]
    day = FIRST_DAY + 182 * half + generator.integers(0, 180, len(half))
    columns = {"finding": ["Mass"] * len(half), "day": day, "score": score, "flag": score >= 0.5}
    columns["scanner"] = generator.choice(["Fixed", "Mobile"], len(half))
    stock_tool(tmp_path / "w", "vendor", Results.build(accession=names, **columns))
    rows = (f"{name},{int(present)}" for name, present in zip(names, truth, strict=True))
    (tmp_path / "labels.csv").write_text("\n".join(["accession,mass", *rows]))
    with Session(tmp_path / "w") as session:
        session.run("labels add", tool="vendor", table=tmp_path / "labels.csv")
        decline = session.run("decline", tool="vendor", current="2024-07..2024-12")
    user = open_window(tmp_path / "w")
    window, page = user.window, user.window.repair
    window.monitor.open_tool("vendor", window.monitor.performance)
    window.go_to(window.monitor)
    user.wait(lambda: window.monitor.performance.test)
    user.press("Repair…")
    assert page.start.subject.arguments()["from_decline"] == decline["run"]
    assert "needs its weights" in page.start.subject.sources["audit"].text()
    assert page.start.remedies.ticked == ("threshold", "recalibration")

    user.press("Start the repair")
    user.wait(lambda: page.results.candidate)
    assert "with “The change is lasting” ticked" in texts(page)
    page.results.tabs.setCurrentIndex(NOTES)
    assert "--" not in texts(page)

    page.steps.setCurrentIndex(START)
    choose(page.start.subject.scope.scanner, "Mobile")
    page.start.subject.scope.lasting.setChecked(True)
    user.press("Start the repair")
    window.go_to(window.reports)
    user.wait(lambda: page.results.candidate.repair.only_for == "the scanner Mobile")
    assert page.results.candidate.headline in texts(window.notice)
    window.go_to(page)
    assert not page.results.export.isVisible()
    user.press("Approve…")
    user.type(user.dialog(dialogs.ApproveDialog).by, WHO)
    user.press("Approve")
    user.wait(lambda: "Ask the vendor to flag Mass" in texts(page))
    assert "overread " not in texts(page)
    assert page.start.subject.name.text() == "vendor-repair-3"


@pytest.mark.parametrize(
    ("advice", "shown"),
    [
        ('For it alone, add --scanner "CT 2".', "For it alone, choose CT 2 under “Scanner”."),
        ("Try a lower --learning-rate.", "are set on the command line."),
    ],
)
def test_advice_names_a_control_or_says_that_there_is_none(advice, shown):
    assert for_window(advice).endswith(shown)


def test_the_last_curve_stays_through_a_stage_that_has_none(open_window, tmp_path):
    curve = Curve(steps=4, points=(CurvePoint(step=2, loss=0.5),))

    @operation("two stages")
    def two_stages(context: Context, request: Request) -> None:
        context.job.report("Training", 0.5, curve)
        context.job.report("Testing")

    user = open_window(tmp_path / "w")
    page, live = user.window.repair, user.window.repair.progress.live
    user.window.go_to(page)
    page.steps.setCurrentIndex(PROGRESS)
    running = user.window.backend.start("A job", two_stages, Request())
    live.follow(running)
    user.wait(lambda: not live.chart.image.isNull() and live.stage.text() == "Testing")
    assert live.curve == curve
    running.progress = Progress("Testing", 0.5, 130)
    user.wait(lambda: live.left.text() == "About 2 min left in this stage")


def test_what_an_earlier_program_left_unfinished_is_discarded(open_window, tmp_path):
    @operation("train")
    def cut_off(context: Context, request: Train) -> None:
        with resumable(context):
            raise Cancelled

    request = Train(data="site", architecture="resnet18", name="half-done")
    with Session(tmp_path / "w") as session, pytest.raises(Cancelled):
        session.execute(cut_off, request, approved=True)
    user = open_window(tmp_path / "w")
    page = user.window.repair
    user.window.go_to(page)
    user.wait(lambda: page.steps.tabText(PROGRESS) == "Progress (1 unfinished)")
    assert "Add a tool on the Overview" in texts(page)
    page.steps.setCurrentIndex(PROGRESS)
    user.press("Resume")
    user.wait(lambda: "site" in texts(page.progress.notice))
    assert "Training half-done" in texts(page)
    user.press("Discard")
    user.press("Discard", user.dialog(QMessageBox))
    user.wait(lambda: "Nothing is running" in texts(page))
    assert not user.window.backend.session.run("unfinished list")["jobs"]


def test_a_finding_leads_to_a_repair_that_is_cancelled_and_resumed(
    site, session, open_window, tmp_path
):
    user = open_window(tmp_path / "w", warm=session)
    window, page, own = user.window, user.window.repair, user.window.backend.session
    header, *rows = site.table.read_text().splitlines()
    rows[80:] = [row.replace("val", "train") for row in rows[80:]]
    (tmp_path / "labels.csv").write_text("\n".join([header, *rows]))
    own.run("model add", file=site.weights, name="disc")
    own.run("data add", folder=site.folder, name="site", labels=tmp_path / "labels.csv")
    plan = {"shift": ["gaussian_noise=0.05"], "no_probes": True}
    audit = own.run("audit", model="disc", data="site", split="val", **plan)
    window.go_to(window.overview)
    user.wait()
    user.press("Open last audit")
    user.wait(lambda: window.audit.results.audit)
    user.press("Repair…")
    assert page.steps.currentIndex() == START
    user.press("Show fine-tuning options and pass criteria")
    user.type(page.start.options.learning.steps, 0)
    user.press("Start the repair")
    assert "steps" in texts(page.start.problem)
    user.type(page.start.options.learning.steps, 4)
    for cheaper in ("threshold", "recalibration", "batch_norm"):
        page.start.remedies.boxes[cheaper].setChecked(False)

    user.press("Start the repair")
    assert not page.start.start.isEnabled()
    user.qtbot.waitUntil(lambda: bool(own.run("unfinished list")["jobs"]), timeout=120_000)
    user.press("Cancel", page)
    user.wait(lambda: page.progress.stopped)
    assert page.steps.tabText(PROGRESS) == "Progress (1 unfinished)"
    assert not window.backend.contents.repairs
    user.press("Resume")
    user.wait(lambda: page.results.candidate and not page.progress.stopped)
    repair = page.results.candidate.repair
    assert page.steps.currentIndex() == RESULTS
    assert (repair.policy.audit, repair.training.settings.steps) == (audit["run"], 4)

    user.press("Signed change record…")
    user.dialog(ExportReportDialog).out.set_path(tmp_path / "record.pdf")
    user.press("Sign and export")
    user.wait((tmp_path / "record.pdf").exists)
    user.press("Open the audit that was run again")
    user.wait(lambda: window.audit.versus.comparison and window.audit.versus.isVisible())
    assert window.audit.versus.comparison.run == repair.gate.comparison


def test_a_training_is_asked_for_and_a_refusal_returns_to_its_form(session, open_window, tmp_path):
    user = open_window(session.workspace, warm=session)
    page, form = user.window.repair, user.window.repair.train.form
    user.window.go_to(page)
    page.steps.setCurrentIndex(TRAIN)
    choose(form.studies.data, "site")
    choose(form.start, "file")
    assert page.train.hint.text() == "Choose the checkpoint."
    form.file.set_path(tmp_path / "missing.pth")
    form.side.setText("48")
    asked = Train(**form.arguments())
    assert (asked.architecture, asked.size, asked.name) == ("resnet18", 48, "site-model-1")
    user.press("Start training")
    user.wait(lambda: "There is no file" in texts(page.train))
