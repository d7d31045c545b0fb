"""Jobs on a real disk that fills up or turns read-only. Run it in a mount namespace of its own.

It prints, for each job, the messages that it was refused with before it had room to succeed.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from overread import InputError, Session
from support.stocked import AUDIT, held, litter

ROOM = (0, 2**14, 2**17, 2**20, 2**23)


def leave_free(disk, room):
    with (disk / "filler").open("wb") as stream:
        if (excess := shutil.disk_usage(disk).free - room) > 0:
            os.posix_fallocate(stream.fileno(), 0, excess)


def squeeze(session, disk, command, **arguments):
    workspace, refusals = session.workspace, []
    out = Path(arguments.get("out", disk / "nothing"))
    for room in ROOM:
        before = held(workspace)
        leave_free(disk, room)
        try:
            session.run(command, **arguments)
        except InputError as error:
            refusals.append(str(error))
            assert all(path.parent.name == "temporary" for path in litter(disk))
            if "was done" in str(error):
                return refusals
            assert held(workspace) == before, (command, room, refusals[-1])
            assert not out.exists()
        else:
            return refusals
        finally:
            (disk / "filler").unlink()
    raise AssertionError(f"{command} never had room: {refusals[-1]}")


def main(original, disk, elsewhere, run, folder, weights):
    original, disk, elsewhere = Path(original), Path(disk), Path(elsewhere)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "none", disk], check=True)
    workspace = shutil.copytree(original, disk / "workspace")
    os.environ["TMPDIR"] = str(disk / "temporary")
    (disk / "temporary").mkdir()
    (workspace / "cache" / "scores.sqlite").unlink()
    shutil.rmtree(workspace / "keys")
    report = {"run": run, "no_images": True}
    with Session(workspace, assistant="none") as session:
        full = {
            "data add": squeeze(session, disk, "data add", folder=folder, name="more"),
            "score": squeeze(session, disk, "score", model="disc", data="site", out=disk / "s.csv"),
            "audit": squeeze(session, disk, "audit", **AUDIT),
            "report": squeeze(session, disk, "report", **report, out=disk / "r.pdf"),
            "backup": squeeze(session, disk, "backup", out=disk / "b.zip"),
            "restore": squeeze(session, disk, "restore", file=disk / "b.zip", yes=True),
        }
        session.run("model remove", name="disc", yes=True)
        full["model add"] = squeeze(session, disk, "model add", file=weights, name="disc")
        assert session.run("doctor", quick=True)["workspace"]["problems"][0].startswith("Only")

    leave_free(disk, 0)
    with Session(workspace) as session:
        session.run("backup", out=elsewhere / "from a full disk.zip")

    subprocess.run(["mount", "--bind", "-o", "ro", disk, disk], check=True)
    read_only = {}
    with Session(workspace) as session:
        assert session.run("show", run=run)["run"] == run
        assert session.run("backup", out=elsewhere / "from a read-only disk.zip")["warnings"] == []
        for command, arguments in {
            "audit": AUDIT,
            "settings": {"theme": "light"},
            "restore": {"file": disk / "b.zip", "yes": True},
            "backup": {"out": disk / "c.zip"},
        }.items():
            try:
                session.run(command, **arguments)
            except InputError as error:
                read_only[command] = str(error)
    print(json.dumps({"full": full, "read-only": read_only}))


if __name__ == "__main__":
    main(*sys.argv[1:])
