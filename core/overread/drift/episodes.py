"""One alert for one episode of changed inputs, however often it is measured."""

import hashlib
from datetime import date

from overread.domain.alerts import Alert
from overread.domain.drift import Drift
from overread.domain.record import Record
from overread.store.tool_files import ToolFile

_MOST_EVIDENCE = 2


class Episode(Record):
    """Kept beside an alert, under its id."""

    alert: str
    reference: str
    measures: tuple[str, ...]
    """Those that have changed in it."""
    seen_until: date | None
    """The last day that showed the change. None for images without dates."""


def note_episode(file: ToolFile, drift: Drift) -> str | None:
    """Raises, continues or ends an episode. Gives its alert's id if the inputs have changed."""
    known = [
        (episode, alert)
        for episode in file.records("input_episode", Episode)
        if (alert := file.record("alert", Alert, episode.alert))
    ]
    first, last = drift.current.first, drift.current.last
    if drift.verdict != "changed":
        for episode, alert in known if drift.verdict == "not_shown" else ():
            later = first and episode.seen_until and first > episode.seen_until
            if later and alert.until is None and episode.reference == _reference(drift):
                file.put("alert", alert.model_copy(update={"until": first}), key=alert.id)
        return None
    measures = {at.measure for at in drift.changed}
    # Small changes come and go from one sample to the next; only a clear one is news.
    clear = {at.measure for at in drift.changed if at.size != "small"}
    for episode, alert in reversed(known):
        over = first and alert.until and first >= alert.until
        if not over and measures & set(episode.measures) and clear <= set(episode.measures):
            seen = max(filter(None, (last, episode.seen_until)), default=None)
            update = {"measures": tuple(sorted({*measures, *episode.measures})), "seen_until": seen}
            file.put("input_episode", episode.model_copy(update=update), key=alert.id)
            return alert.id
    alert = _alert(drift)
    begun = Episode(
        alert=alert.id,
        reference=_reference(drift),
        measures=tuple(sorted(measures)),
        seen_until=last,
    )
    file.put("alert", alert, key=alert.id)
    file.put("input_episode", begun, key=alert.id)
    return alert.id


def _reference(drift: Drift) -> str:
    return drift.reference.model_dump_json(include={"data", "split", "first", "last"})


def _alert(drift: Drift) -> Alert:
    evidence = " ".join(f"{at.title}, {at.text}." for at in drift.changed[:_MOST_EVIDENCE])
    undated = "" if drift.current.last else " The images have no dates, so this is dated when seen."
    return Alert(
        id=f"input-{hashlib.sha256(drift.run.encode()).hexdigest()[:6]}",
        finding=None,
        date=drift.current.last or date.today(),
        kind="input",
        title=drift.headline,
        message=f"{evidence} {drift.summary}{undated}",
        since=drift.current.first,
    )
