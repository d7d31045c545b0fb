from itertools import count

import pytest

from overread import Session
from support.importing import Importer

_TOOLS = count()


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with Session(tmp_path_factory.mktemp("workspace")) as opened:
        yield opened


@pytest.fixture
def feed(session, tmp_path):
    return Importer(session, tmp_path, f"tool {next(_TOOLS)}")
