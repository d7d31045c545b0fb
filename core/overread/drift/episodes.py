"""One alert for one episode of changed inputs, however often it is measured."""

import hashlib
from collections.abc import Iterator
from datetime import date

from overread.domain.alerts import Alert
from overread.domain.drift import DRIFT_CAVEAT, Difference, Drift, Sample
from overread.domain.record import Record
from overread.domain.wording import count
from overread.store.tool_files import ToolFile

_MOST_EVIDENCE = 2
_EQUIPMENT = ("scanner", "site", "manufacturer", "scanner_model", "software", "kernel")
_SHARE_OF_A_NEWCOMER = 0.05


class Episode(Record):
    """Kept beside an alert, under its id."""

    alert: str
    reference: Sample
    first: date
    """The first day of the images that raised it. The change may be older."""
    seen_in: Sample
    """The latest images that showed the change."""
    signs: tuple[str, ...]
    """The measures that have changed in it, and the equipment that is new."""
    over: bool = False
    """Later images showed no change."""


def episodes(file: ToolFile) -> list[tuple[Episode, Alert]]:
    return [
        (episode, alert)
        for episode in file.records("input_episode", Episode)
        if (alert := file.record("alert", Alert, episode.alert))
    ]


def note_episode(file: ToolFile, drift: Drift) -> str | None:
    """Raises, continues or ends an episode. Gives its alert's id if the inputs have changed."""
    # A reference that grows keeps its first day. Any other is a fresh start.
    known = [at for at in episodes(file) if _origin(at[0].reference) == _origin(drift.reference)]
    if drift.verdict != "changed":
        for episode, alert in known:
            if drift.verdict == "not_shown" and not episode.over and _is_later(drift, episode):
                _end(file, episode, alert, drift)
        return None
    signs = {*map(_sign, drift.changed), *_newcomers(drift)}
    for episode, alert in reversed(known):
        if _continues(drift, episode, alert):
            seen_in = max(drift.current, episode.seen_in, key=lambda at: at.last or date.min)
            update = {"signs": tuple(sorted({*signs, *episode.signs})), "seen_in": seen_in}
            file.put("input_episode", episode.model_copy(update=update), key=alert.id)
            return alert.id
    alert = _alert(drift)
    begun = Episode(
        alert=alert.id,
        reference=drift.reference,
        first=drift.current.first or date.min,
        seen_in=drift.current,
        signs=tuple(sorted(signs)),
    )
    file.put("alert", alert, key=alert.id)
    file.put("input_episode", begun, key=alert.id)
    return alert.id


def _origin(sample: Sample) -> tuple[str, str | None, date | None]:
    return sample.data, sample.split, sample.first


def _is_later(drift: Drift, episode: Episode) -> bool:
    """Images without dates are taken to come in the order in which they were compared."""
    if drift.current.first and episode.seen_in.last:
        return drift.current.first > episode.seen_in.last
    return _origin(drift.current) != _origin(episode.seen_in)


def _end(file: ToolFile, episode: Episode, alert: Alert, drift: Drift) -> None:
    file.put("input_episode", episode.model_copy(update={"over": True}), key=alert.id)
    # A reference that has grown may have taken the change in, so the inputs need not be back.
    if drift.reference.last == episode.reference.last:
        until = drift.current.first or drift.day
        file.put("alert", alert.model_copy(update={"until": until}), key=alert.id)


def _continues(drift: Drift, episode: Episode, alert: Alert) -> bool:
    # Nothing ties undated images to an alert that was closed on others.
    ended = episode.over or (alert.status == "closed" and not drift.current.first)
    if ended and _is_later(drift, episode):
        return False
    # Small changes come and go from one sample to the next; only a clear one is news.
    news = {_sign(at) for at in drift.changed if at.size != "small"}.union(_newcomers(drift))
    return news <= set(episode.signs) and any(_sign(at) in episode.signs for at in drift.changed)


def _sign(difference: Difference) -> str:
    """Which measure of appearance shows a change depends on the features that were used."""
    return "images" if difference.aspect == "images" else difference.measure


def _newcomers(drift: Drift) -> Iterator[str]:
    """A second new scanner must not hide behind the alert for the first."""
    for difference in (at for at in drift.changed if at.measure in _EQUIPMENT):
        least = _SHARE_OF_A_NEWCOMER * sum(at.current for at in difference.levels)
        for level in difference.levels:
            if not level.reference and level.current >= least:
                yield f"{difference.measure}={level.name}"


def _alert(drift: Drift) -> Alert:
    evidence = " ".join(f"{at.title}, {at.text}." for at in drift.changed[:_MOST_EVIDENCE])
    if (others := len(drift.changed) - _MOST_EVIDENCE) > 0:
        evidence += f" {count(others, 'other measure')} changed too."
    # No `since`: a comparison of two samples cannot tell when the change began.
    when = (
        f"Seen in the images of {drift.current.first} to {drift.current.last}."
        if drift.current.last
        else "The images have no dates, so this is dated when seen."
    )
    return Alert(
        id=f"input-{hashlib.sha256(drift.run.encode()).hexdigest()[:6]}",
        finding=None,
        date=drift.day,
        kind="input",
        title=drift.headline,
        message=f"{evidence} {when} {DRIFT_CAVEAT}",
    )
