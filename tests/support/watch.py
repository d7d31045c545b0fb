"""Blocks and logs network use in every Python process that starts under it, workers included."""

import os

SITECUSTOMIZE = """
import os, sys

def note(line):
    with open(os.environ["WATCH_LOG"], "a") as log:
        print("worker" if "overread.jobs.worker_main" in sys.orig_argv else "main", line, file=log)

def watch(event, arguments):
    if event.startswith("socket.") and event not in ("socket.__new__", "socket.gethostname"):
        if event != "socket.bind" or arguments[1][0] not in ("::1", "127.0.0.1"):
            note("network " + event)
            raise OSError("The network is blocked.")
    elif event == "import" and arguments[0] in ("torch", "llama_cpp", "pydicom", "SimpleITK"):
        note("import " + arguments[0])

sys.addaudithook(watch)
"""


def watched_environment(folder):
    """The environment to run in, and the log that it fills."""
    (folder / "sitecustomize.py").write_text(SITECUSTOMIZE)
    (log := folder / "watch.log").touch()
    return os.environ | {"PYTHONPATH": str(folder), "WATCH_LOG": str(log)}, log
