"""Unlike import-linter's list of what is forbidden, this also catches a package that is new."""

import re

from support.shared import ROOT

# Types and wording, the operations, the drawing of their results, and a job's progress.
ALLOWED = ("domain.", "operations.", "charts.", "jobs.job.", "jobs.gallery_orders.PngPair")
# None of these gives the workspace's database or its workers: `workspace` is only its folder.
OF_THE_SESSION = {"execute", "workspace", "take_notices", "end_workers", "close"}


def test_the_window_reaches_the_engine_only_through_operations():
    files = [at for at in (ROOT / "desktop").rglob("*.py") if at.name != "launch.py"]
    source = "\n".join(at.read_text(encoding="utf-8") for at in files)
    imports = re.findall(r"^ *from overread\.([\w.]+) import (\w*)", source, re.MULTILINE)
    assert len(imports) > 100
    assert [at for at in imports if not ".".join(at).startswith(ALLOWED)] == []
    assert not re.search(r"^ *(import overread\b|from overread import)", source, re.MULTILINE)
    assert set(re.findall(r"\bsession\.(\w+)", source)) <= OF_THE_SESSION
    assert not re.search(r"\b(Context|Engine|Workspace|Workers)\(|\.function\(", source)
