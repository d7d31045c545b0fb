from datetime import date

import pytest

from overread.domain.alerts import Alert
from overread.domain.drift import Difference, Drift, Level, Sample
from overread.drift.episodes import note_episode
from overread.store.workspace import Workspace


def months(first, last=None):
    days = {"first": date(2025, first, 1), "last": date(2025, last or first, 28)}
    return named("site").model_copy(update=days)


def named(data):
    return Sample(data=data, split=None, first=None, last=None, available=9, images=9, patients=9)


@pytest.fixture
def file(tmp_path):
    workspace = Workspace(tmp_path)
    with workspace.tool_files.changing("tool", create=True) as opened:
        yield opened
    workspace.close()


def alert_of(file, reference, current, *new_scanners):
    levels = [Level(name=name, reference=0, current=20) for name in new_scanners]
    change = Difference(
        measure="scanner",
        title="Scanner",
        aspect="metadata",
        outcome="changed",
        size="large",
        levels=(Level(name="Old", reference=90, current=50), *levels),
    )
    drift = Drift.model_construct(
        run=f"{reference}{current}",
        created_at="2025-12-01T12:00:00+00:00",
        verdict="changed" if new_scanners else "not_shown",
        headline="",
        summary="",
        reference=reference,
        current=current,
        differences=(change,) if new_scanners else (),
    )
    return note_episode(file, drift)


def test_a_change_that_lasts_is_one_alert_and_one_that_returns_is_two(file):
    first = alert_of(file, months(1), months(2), "A")
    assert alert_of(file, months(1), months(3), "A") == first
    assert alert_of(file, months(1), months(4)) is None
    assert alert_of(file, months(1), months(2, 3), "A") == first
    assert alert_of(file, months(1), months(5), "A") != first
    assert [at.until for at in file.records("alert", Alert)] == [date(2025, 4, 1), None]


def test_a_second_new_scanner_or_a_new_reference_is_news(file):
    alerts = {
        alert_of(file, months(1), months(2), "A"),
        alert_of(file, months(1), months(3), "A", "B"),
        alert_of(file, months(4), months(5), "A"),
    }
    assert len(alerts) == 3


def test_a_reference_that_has_taken_the_change_in_does_not_say_that_it_ended(file):
    first = alert_of(file, months(1), months(2), "A")
    assert alert_of(file, months(1, 2), months(3), "A") == first
    alert_of(file, months(1, 8), months(9))
    assert alert_of(file, months(1, 9), months(10), "A") != first
    assert [at.until for at in file.records("alert", Alert)] == [None, None]


def test_a_closed_alert_does_not_silence_other_undated_images(file):
    first = alert_of(file, named("accepted"), named("spring"), "A")
    (alert,) = file.records("alert", Alert)
    file.put("alert", alert.model_copy(update={"status": "closed"}), key=first)
    assert alert_of(file, named("accepted"), named("spring"), "A") == first
    assert alert_of(file, named("accepted"), named("autumn"), "A") != first
