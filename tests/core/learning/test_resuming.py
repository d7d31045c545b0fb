from contextlib import suppress

import pytest

from overread.domain.errors import Cancelled, InputError
from overread.operations.learning import resuming
from overread.operations.learning.resuming import DiscardUnfinished, ListUnfinished, resumable
from support.cohorts import context_of


def jobs(engine):
    return resuming.list_unfinished.function(context_of(engine), ListUnfinished()).jobs


def discard(engine, job):
    resuming.discard_unfinished.function(context_of(engine), DiscardUnfinished(id=job))


def stop(engine, *parts):
    with suppress(Cancelled), resumable(context_of(engine, seed=3), *parts) as folder:
        (folder / "checkpoint").touch()
        raise Cancelled
    return folder


def test_a_stopped_job_keeps_its_folder_and_request_until_it_succeeds(engine):
    stopped = stop(engine, "a", 1)
    (job,) = jobs(engine)
    assert (job.operation, job.name, job.running) == ("train", "new", False)
    assert context_of(engine, **job.request).request == context_of(engine, seed=3).request
    with resumable(context_of(engine, name="other"), "a", 2) as other:
        assert not (other / "checkpoint").exists()
    with resumable(context_of(engine), "a", 1) as again:
        assert (again / "checkpoint").exists()
    assert not stopped.exists()
    assert not jobs(engine)


def test_a_job_that_could_never_go_on_is_not_listed(engine):
    stop(engine, "a", 1)
    with resumable(context_of(engine), "a", 2):
        assert len(jobs(engine)) == 2
    assert not jobs(engine)
    with pytest.raises(InputError), resumable(context_of(engine), "refused"):
        raise InputError("Before the first checkpoint.")
    assert not jobs(engine)
    with suppress(InputError), resumable(context_of(engine), "refused") as folder:
        (folder / "checkpoint").touch()
        raise InputError("After it.")
    assert len(jobs(engine)) == 1


def test_a_running_job_is_neither_shared_nor_discarded(engine):
    with resumable(context_of(engine, name="other"), "a") as folder:
        with pytest.raises(InputError, match="running now"), resumable(context_of(engine), "a"):
            pass
        with pytest.raises(InputError, match="running now"):
            discard(engine, folder.name)
        for number in range(resuming.MOST_KEPT + 2):
            newest = stop(engine, number)
        assert [job.id for job in jobs(engine) if job.running] == [folder.name]
    assert len(jobs(engine)) == resuming.MOST_KEPT
    assert newest.exists()


def test_discarding_takes_only_an_id(engine):
    folder = stop(engine, "a")
    with pytest.raises(InputError, match="No unfinished job"):
        discard(engine, "..")
    discard(engine, folder.name)
    assert not folder.exists()
