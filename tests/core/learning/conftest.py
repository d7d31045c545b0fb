import pytest

from overread.jobs.workers import Workers
from overread.operations.operation import Engine
from overread.store.workspace import Workspace


@pytest.fixture
def engine(tmp_path):
    opened = Engine(Workspace(tmp_path / "workspace"), Workers(None), None)
    yield opened
    opened.workers.close()
    opened.workspace.close()
