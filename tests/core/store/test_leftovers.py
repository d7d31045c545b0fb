import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from overread import InputError, Session
from overread.domain.settings import Settings
from overread.operations.operation import Request, operation
from overread.store.workspace import Workspace
from support.stocked import held, litter, stock_by_hand

# Stops in the middle of a job, with a new blob, a stored one put again, and half a report.
HALF_WAY = """
import sys
from pathlib import Path
from overread import Session
from overread.operations.operation import Request, operation
from overread.store.files import replacing

@operation("audit", recorded=True)
def stall(context, request: Request):
    context.workspace.blobs.put(b"not yet recorded")
    context.workspace.blobs.put(b"scores a")
    with replacing(Path(sys.argv[2])) as stream:
        stream.write(b"half")
        print(flush=True)
        sys.stdin.read()

session = Session(sys.argv[1])
session.claim_window()
session.execute(stall, Request())
"""


@contextmanager
def half_way(workspace, out):
    command = [sys.executable, "-c", HALF_WAY, workspace, out]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield
        process.kill()


@pytest.fixture
def workspace(tmp_path):
    return stock_by_hand(tmp_path / "workspace", "a")


def test_a_killed_job_is_cleared_and_marked_at_the_next_start(workspace, tmp_path):
    blobs = held(workspace)[1]
    (tmp_path / "report.pdf").write_bytes(b"old")
    with half_way(workspace, tmp_path / "report.pdf"):
        (workspace / "keys" / ".draft-1").mkdir(parents=True)
    assert len(litter(tmp_path)) == 3
    with closing(Workspace(workspace)) as opened:
        assert [job.operation for job in opened.runs.interruptions()] == ["audit"]
        assert "stopped during the job 'audit'" in opened.notices[0]
        assert opened.log.entries()[-1].event == "interrupted"
    assert (litter(tmp_path), held(workspace)[1]) == ([], blobs)
    assert (tmp_path / "report.pdf").read_bytes() == b"old"
    with closing(Workspace(workspace)) as opened:
        assert (len(opened.runs.interruptions()), list(opened.notices)) == (1, [])


def test_the_files_of_a_live_copy_are_left_alone(workspace, tmp_path):
    with half_way(workspace, tmp_path / "live" / "r.pdf"):
        (workspace / "keys" / ".draft-1").mkdir(parents=True)
        before = sorted(litter(tmp_path)), held(workspace)
        with closing(Workspace(workspace)) as opened:
            assert not opened.notices
            # This job fails with the very blob that the live one is about to record.
            with pytest.raises(KeyError), opened.job("failing"):  # noqa: PT012
                opened.blobs.put(b"not yet recorded")
                raise KeyError
        assert (sorted(litter(tmp_path)), held(workspace)) == before


def test_a_second_window_is_refused_until_the_first_is_killed(workspace, tmp_path):
    with Session(workspace) as second:
        with half_way(workspace, tmp_path / "r.pdf"):
            with pytest.raises(InputError, match="window is already open"):
                second.claim_window()
            assert second.run("settings", theme="light")["theme"] == "light"
        second.claim_window()


def test_nothing_is_cleared_on_the_word_of_a_lost_database(workspace, tmp_path):
    with half_way(workspace, tmp_path / "r.pdf"):
        pass
    blobs = held(workspace)[1]
    (workspace / "workspace.sqlite").unlink()
    with Session(workspace) as session, pytest.raises(InputError, match="Restore a backup"):
        session.run("list")
    assert held(workspace)[1] == blobs


def test_notes_cannot_remove_a_file_that_is_not_a_draft(workspace, tmp_path):
    (precious := tmp_path / "thesis.pdf").touch()
    (workspace / "locks" / f"{'0' * 12}.run.notes").write_text(
        f'["draft", "{precious}"]\n["new blob", "../../thesis.pdf"]\n["draft", "cut sh'
    )
    Workspace(workspace).close()
    assert (precious.exists(), litter(workspace)) == (True, [])


def test_weights_go_with_the_last_model_that_has_them(workspace):
    with closing(Workspace(workspace)) as opened:
        model = opened.tools.get("model a")
        opened.tools.add("twin", model.sha256, model.card, model.library, 1)
    with Session(workspace) as session:
        session.run("model remove", name="model a", yes=True)
        assert model.weights.exists()
        session.run("model remove", name="twin", yes=True)
        assert not model.weights.exists()


def test_copies_that_start_together_make_one_workspace_and_lose_no_write(tmp_path):
    script = (
        "import sys; from overread.store.workspace import Workspace\n"
        "from overread.domain.runs import Run; from pathlib import Path\n"
        "for number in range(10):\n"
        "    workspace = Workspace(Path(sys.argv[1]))\n"
        "    run = Run(id=f'{sys.argv[2]}{number}', operation='', started_at='', finished_at='')\n"
        "    workspace.runs.add(run, '{}', '{}'); workspace.log.write('started')\n"
        "    workspace.close()"
    )
    commands = [[sys.executable, "-c", script, tmp_path / "new", name] for name in "abcd"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(subprocess.check_call, commands))
    with closing(Workspace(tmp_path / "new")) as opened:
        assert len(opened.runs.all()) == 40
        assert not opened.backups_folder.exists()


def test_a_late_failure_keeps_what_was_recorded_and_drops_the_rest(workspace):
    @operation("audit", recorded=True)
    def fail_late(context, request: Request):
        context.record(Settings())
        context.workspace.blobs.put(b"a report that is never recorded")
        raise OSError(errno.ENOSPC, "No space left on device")

    blobs = held(workspace)[1]
    with Session(workspace) as session, pytest.raises(InputError) as refusal:
        session.execute(fail_late, Request())
    with closing(Workspace(workspace)) as opened:
        assert f"is stored, as run {opened.runs.all()[0].id}" in str(refusal.value)
    assert "no room to write" in str(refusal.value)
    assert held(workspace)[1] == blobs
