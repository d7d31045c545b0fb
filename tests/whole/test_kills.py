import sys

import pytest

from benchmarks.kills import AIMS, Trial

IN_A_STAGE, IN_A_WRITE, WORKERS = AIMS


@pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals.")
def test_kills_lose_no_record_and_leave_no_partial_report(site, tmp_path):
    trial = Trial(site, tmp_path, seed=1)
    trial.kill("import", IN_A_WRITE)
    trial.kill("import", WORKERS)
    trial.kill("audit", IN_A_STAGE)
    trial.kill("signing", IN_A_WRITE)
    trial.kill("signing", WORKERS)
    assert trial.landed.total() == 5
