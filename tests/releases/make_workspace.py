"""Makes this release's workspace, with something of every kind, and notes what it answers.

    PYTHONPATH=tests python tests/releases/make_workspace.py

Run it once for each release. It never replaces an earlier release's. An explanation records where
its segmenter was installed, so run it from a folder whose path may be published.
"""

import gzip
import json
import shutil
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from overread import Session, __version__
from support import governed
from support.certificates import export, issue
from support.dated_site import build_dated_site
from support.site import build_site

TOOL, MODEL = "Vendor tool", "disc"


def stock_a_vendors_tool(run, folder):
    labels, tool = governed.add_tool(run.__self__, folder, TOOL), {"tool": TOOL}
    run("criteria set", **tool, require=["sensitivity>=0.6"], note="Agreed beforehand")
    run("accept", **tool, labels=labels, report=folder / "accept.pdf")
    run("labels add", **tool, table=labels, chosen_by="flag")
    # Then it begins to flag four studies in ten.
    days = [date(2025, 5, 26) + timedelta(number // 10) for number in range(560)]
    rows = [f"L{at},{day},1.0,Nodule,{0.9 if at % 10 < 4 else 0.1}" for at, day in enumerate(days)]
    (folder / "later.csv").write_text(
        "\n".join(["accession,study_date,version,finding,score", *rows])
    )
    run("results import", **tool, file=folder / "later.csv")
    truth = [f"L{at},{at % 10 == 0:d}" for at in range(len(days))]
    (folder / "late.csv").write_text("\n".join(["accession,Nodule", *truth]))
    run("decline", **tool, labels=folder / "late.csv", current="2025-05-26..")
    (folder / "exams.csv").write_text("accession,study_date\nL0,2025-05-26\nLOST,2025-05-27")
    run("results exams", **tool, file=folder / "exams.csv")
    run("event add", **tool, date="2025-05-26", kind="scanner", text="A new scanner")
    alert = run("monitor", **tool, report=folder / "monitor.pdf")["alerts"][0]["id"]
    run("alert acknowledge", **tool, alert=alert, note="Asked the vendor", by="Physicist")
    run("triggers set", **tool, false_alerts_per_year=1, reason="To hear sooner", by="Physicist")
    item = run("review draw", **tool, flagged=5, unflagged=5)["items"][0]["item"]
    run("review answer", **tool, item=item, answer="absent", by="Reader")
    (folder / "inbox").mkdir()
    run("results watch", **tool, folder=folder / "inbox")


def stock_a_model(run, folder):
    site, later = build_site(folder / "site"), build_dated_site(folder / "later")
    site.table.write_text(site.table.read_text().replace(",val", ",train"))
    run("data add", folder=site.folder, name="site", labels=site.table)
    run("data add", folder=later / "DICOM", name="later", labels=later / "labels.csv")
    network = {"architecture": "timm/test_resnet", "weights": "scratch", "size": "32"}
    run("train", data="site", name=MODEL, steps=150, learning_rate=0.003, **network)
    subject = {"model": MODEL, "data": "site"}
    run("model check", **subject)
    run("audit", **subject, shift=["gaussian_noise=0.2"], report=folder / "audit.pdf")
    run("shortcuts", data="site")
    run("compare-data", data="site", target="later")
    run("results score", model=MODEL, data="later")
    run("drift", tool=MODEL, data="later", current="2025-03..", reference="..2025-02")
    explained = run("explain", **subject, limit=1, prior_steps=30)
    run("explanation pin", run=explained["run"], case=explained["cases"][0]["file"])
    # A version that flags nearly all, for a new threshold to mend. The weights stay the same.
    model = run("list")["models"][0]
    card = model["card"] | {"thresholds": dict.fromkeys(model["card"]["thresholds"], 1e-6)}
    run("model add", file=model["weights"], card=card, name=MODEL, new_version=True, yes=True)
    run("compare-models", **subject, against=f"{MODEL}@1", shift=["none"])
    run("repair", **subject, new_data="later", remedy=["threshold"], name="mended")
    approver = {"by": "Imaging lead", "yes": True}
    is_sure = run("candidate show", name="mended")["verdict"] == "accepted"
    run("candidate approve", name="mended", **approver, despite="" if is_sure else "Few cases")
    run("model rollback", name=MODEL, to=1, **approver)
    run("ask", text="which tools do we have?")


def sign_for_the_committee(run, folder):
    chair = export(issue("Chair", days=(-1, 36500)), folder / "chair.p12")
    run("committee", tool=MODEL, out=(out := folder / "committee.pdf"))
    run("countersign", file=out, out=out, signing_key=chair, key_password="secret")


def questions(run):
    """Commands that only read, and whose answers do not depend on the day."""
    yield from (("list", {}), ("candidate show", {"name": "mended"}), ("assistant history", {}))
    for command in ("criteria show", "triggers show", "labels list", "results history"):
        yield command, {"tool": TOOL}
    yield "review show", {"tool": TOOL}
    for tool, day in ((TOOL, "2025-07-20"), (MODEL, "2025-03-28")):
        yield "tool show", {"name": tool}
        yield "monitor", {"tool": tool, "as_of": day}
    showing = {"audit": "show", "accept": "acceptance show", "explain": "explanation show"}
    showing["compare-models"] = "show-comparison"
    for deed in run("history", limit=0)["entries"]:
        if deed["action"] in showing:
            yield showing[deed["action"]], {"run": deed["run"]}


def main():
    out = Path(__file__).with_name(__version__)
    if out.exists():
        sys.exit(f"{out} exists. What a release stored is never changed.")
    folder = Path(tempfile.gettempdir(), f"overread-{__version__}")
    shutil.rmtree(folder, ignore_errors=True)
    with Session(folder / "workspace", assistant="none") as session:
        run = session.run
        run("settings", theme="light", device="cpu")
        for stock in (stock_a_vendors_tool, stock_a_model, sign_for_the_committee):
            stock(run, folder)
        answers = [(name, asked, run(name, **asked)) for name, asked in list(questions(run))]
        run("score", model=MODEL, data="site", out=folder / "scores.csv")
        run("backup", out=folder / "workspace.zip")
    out.mkdir()
    for name in ("workspace.zip", "scores.csv"):
        shutil.copy(folder / name, out)
    text = json.dumps(answers).replace(str(session.workspace), "WORKSPACE")
    (out / "answers.json.gz").write_bytes(gzip.compress(text.encode()))


if __name__ == "__main__":
    main()
