import gc
import os
import sys
import threading
from contextlib import closing

import pytest

# Before any library reads them. Idle threads that spin make a parallel run many times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Container images often set this, and each process that a test starts would compile Overread again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import torch

from overread import Session
from overread.jobs import workers
from support.forked_workers import Forker
from support.site import build_site

if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


_SHARING_A_DOWNLOAD = (
    "test_gguf_convert",
    "test_offline",
    "test_runtime",
    "test_with_the_small_model",
)

_LONGEST_FIRST = (
    "test_installed",
    "language",
    "window",
    "test_kills",
    "test_real_checkpoint",
    "test_repairing",
    "test_conversation",
    "test_outputs_only",
    "test_disk_faults",
    "test_privacy",
)


def pytest_configure(config):
    # xdist would start with the files that have the most tests, and leave the longest to the end.
    config.option.loadscopereorder = False


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """In a parallel run, a file stays in one process. So do all windows, which share the focus."""
    places = {}
    for item in items:
        group = item.path.stem
        if "qapp" in item.fixturenames or item.path.parent.name == "desktop":
            group = "window"
        elif group in _SHARING_A_DOWNLOAD:
            group = "language"
        item.add_marker(pytest.mark.xdist_group(group))
        places[item] = (*_LONGEST_FIRST, group).index(group)
    if hasattr(config, "workerinput"):
        items.sort(key=places.get)


def pytest_collection_finish():
    # Otherwise each full collection of garbage spends half a second on the libraries.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_own_files(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OVERREAD_HOME", str(tmp_path_factory.mktemp("home")))
        for name in ("WORKSPACE", "ASSISTANT", "KEY_PASSWORD", "DEBUG"):
            patch.delenv(f"OVERREAD_{name}", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _forked_workers():
    # Forking is not safe on other systems, nor once a library has touched CUDA.
    if sys.platform != "linux" or torch.cuda.is_available():
        yield
        return
    with closing(Forker(workers._start)) as forker, pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "_start", forker.start)
        yield


@pytest.fixture(autouse=True)
def _no_leaked_threads(request):
    """Each worker has a thread, so this catches leaked processes too."""
    before = set(threading.enumerate())
    yield
    if "session" not in request.fixturenames:
        leaked = [each.name for each in set(threading.enumerate()) - before]
        assert not [name for name in leaked if name.startswith("overread")]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def session(site, tmp_path_factory):
    """One warm workspace that holds the model "disc" and the data set "site"."""
    with Session(tmp_path_factory.mktemp("workspace")) as opened:
        opened.run("model add", file=site.weights, name="disc")
        opened.run("data add", folder=site.folder, name="site", labels=site.table)
        yield opened
