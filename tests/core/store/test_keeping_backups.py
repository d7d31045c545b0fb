import os
import stat

import pytest

from overread import InputError, Session
from support.stocked import stock_by_hand


def run(workspace, command, **arguments):
    with Session(workspace) as session:
        return session.run(command, yes=True, **arguments)


def test_a_good_backup_is_not_replaced_by_an_empty_or_partial_one(tmp_path):
    source, out = stock_by_hand(tmp_path / "source", "a"), tmp_path / "nightly.zip"
    for _ in range(2):
        run(source, "backup", out=out)
    good = out.read_bytes()
    with pytest.raises(InputError, match=r"is empty, so .* was not replaced"):
        run(tmp_path / "mistyped", "backup", out=out)
    next(source.glob("blobs/*")).unlink()
    with pytest.raises(InputError, match="lacks the stored"):
        run(source, "backup", out=out)
    assert out.read_bytes() == good


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_a_shared_workspace_is_still_shared_after_a_restore(tmp_path):
    source = stock_by_hand(tmp_path / "source", "a")
    (database := source / "workspace.sqlite").chmod(0o660)
    run(source, "restore", file=run(source, "backup", out=tmp_path / "b.zip")["out"])
    assert stat.S_IMODE(database.stat().st_mode) == 0o660
