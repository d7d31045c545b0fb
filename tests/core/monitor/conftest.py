import pytest

from overread import Session
from support.deployed import stock_tool


@pytest.fixture
def stocked(tmp_path):
    """Opens a workspace whose tool "T" has the given results, and returns a way to run commands."""
    sessions = []

    def stock(results, exams=None, **profile):
        while sessions:
            sessions.pop().close()
        stock_tool(tmp_path / "workspace", "T", results, exams, **profile)
        sessions.append(Session(tmp_path / "workspace"))
        return lambda command, **arguments: sessions[-1].run(command, tool="T", **arguments)

    yield stock
    while sessions:
        sessions.pop().close()
