"""Putting CT, MR and PET frames together into volumes, by where they lie and never by name."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from overread.domain.cases import Excluded, ImageFacts, Irregularity
from overread.domain.record import Floats
from overread.domain.sources import Part, Placement, plane_name

_SAME_DIRECTION = 0.01
_SAME_PLACE_MM = 0.02
_LEAST_TILT = np.sin(np.radians(0.5))
_LEAST_UNEVENNESS = 0.05
_GAP = 1.5
_FEWEST_FOR_A_VOLUME = 3


@dataclass(frozen=True, slots=True)
class Slice:
    file: str
    image: ImageFacts
    place: Placement


@dataclass
class Assembled:
    images: dict[str, ImageFacts] = field(default_factory=dict)
    skipped: list[Excluded] = field(default_factory=list)
    refused: list[Excluded] = field(default_factory=list)


def assemble(slices: Iterable[Slice]) -> Assembled:
    """Every file ends up in an image or volume, or skipped, or refused."""
    all_series = defaultdict(list)
    for each in slices:
        image = each.image
        series = image.series_uid or each.file
        all_series[image.patient_id, image.study_uid, series].append(each)
    assembled = Assembled()
    for members in all_series.values():
        _assemble_series(sorted(members, key=lambda each: each.file), assembled)
    return assembled


def _assemble_series(members: list[Slice], assembled: Assembled) -> None:
    originals = _without_copies(members)
    reasons = dict.fromkeys(_files(members), "it is a copy of another file of its series")
    volumes = []
    planes = _by_orientation(originals)
    for plane in planes:
        # Reformatted series often begin with one picture that shows where the slices lie.
        if len(plane) == 1 and max(map(len, planes)) >= _FEWEST_FOR_A_VOLUME:
            reasons[plane[0].file] = (
                "it is a localiser: alone in its plane within a volume's series"
            )
            continue
        for alike in _by_contrast(plane):
            if (passes := _passes(alike)) is None:
                reason = "its series has slices at the same place that cannot be told apart"
                assembled.refused += [
                    Excluded(file=file, reason=reason) for file in _files(members)
                ]
                return
            volumes += passes
    names = [min(_files(volume)) for volume in volumes]
    shared, numbered = Counter(names), Counter[str]()
    for name, volume in zip(names, volumes, strict=True):
        numbered[name] += 1
        assembled.images[f"{name}#{numbered[name]}" if shared[name] > 1 else name] = _facts(volume)
    used = {each.file for volume in volumes for each in volume}
    assembled.skipped += [Excluded(file=at, reason=reasons[at]) for at in reasons if at not in used]


def _files(slices: list[Slice]) -> list[str]:
    return list(dict.fromkeys(each.file for each in slices))


def _without_copies(members: list[Slice]) -> list[Slice]:
    first: dict[object, Slice] = {}
    for each in members:
        place, name = each.place, each.image.instance_uid or each.image.sha256
        # Some anonymisers give every slice one UID, so that alone proves nothing.
        key = (name, place.position, place.orientation, place.contrast, _moment(each))
        first.setdefault(key, each)
    return list(first.values())


def _by_orientation(members: list[Slice]) -> list[list[Slice]]:
    planes: list[list[Slice]] = []
    for each in members:
        for plane in planes:
            pairs = zip(plane[0].place.orientation, each.place.orientation, strict=True)
            if all(abs(one - other) < _SAME_DIRECTION for one, other in pairs):
                plane.append(each)
                break
        else:
            planes.append([each])
    return planes


def _by_contrast(plane: list[Slice]) -> Iterator[list[Slice]]:
    for alike in _grouped(plane, lambda place: place.contrast):
        if len(_places(alike)) == len(alike):
            yield alike
        else:
            yield from _grouped(alike, lambda place: place.image_type)


def _grouped(slices: list[Slice], key: Callable[[Placement], str]) -> list[list[Slice]]:
    groups = defaultdict(list)
    for each in slices:
        groups[key(each.place)].append(each)
    return list(groups.values())


def _normal(each: Slice) -> Floats:
    normal = np.cross(each.place.orientation[:3], each.place.orientation[3:])
    return np.asarray(normal / np.linalg.norm(normal))


def _depths(slices: list[Slice]) -> Floats:
    return np.asarray(np.array([each.place.position for each in slices]) @ _normal(slices[0]))


def _places(slices: list[Slice]) -> list[list[Slice]]:
    """In order along the stack; at each place, in order of time."""
    depths = _depths(slices)
    order = np.argsort(depths, kind="stable")
    starts = np.flatnonzero(np.diff(depths[order]) > _SAME_PLACE_MM) + 1
    return [sorted((slices[at] for at in run), key=_moment) for run in np.split(order, starts)]


def _moment(each: Slice) -> tuple[object, ...]:
    return each.place.acquisition, each.place.instance, each.place.frame


def _passes(slices: list[Slice]) -> list[list[Slice]] | None:
    """One volume for each time that the scanner went through the same places."""
    places = _places(slices)
    if len(places) == 1:
        return places
    if len({len(place) for place in places}) == 1:
        if all(len(set(map(_moment, place))) == len(place) for place in places):
            return [list(volume) for volume in zip(*places, strict=True)]
        return None
    in_time = sorted(slices, key=_moment)
    runs = [_places(list(run)) for _, run in groupby(in_time, lambda at: at.place.acquisition)]
    if any(len(place) > 1 for run in runs for place in run):
        return None
    return [[place[0] for place in run] for run in runs]


def _facts(volume: list[Slice]) -> ImageFacts:
    first = volume[0].image
    view = first.view or plane_name(tuple(_normal(volume[0])))
    if len(volume) == 1 == first.slices:
        return first.model_copy(update={"view": view})
    parts = []
    for file, run in groupby(volume, lambda each: each.file):
        members = list(run)
        image, frames = members[0].image, tuple(each.place.frame for each in members)
        parts.append(
            Part(file=file, sha256=image.sha256, frames=frames, instance_uid=image.instance_uid)
        )
    images, depths = [each.image for each in volume], _depths(volume)
    spread = depths[-1] - depths[0] > _SAME_PLACE_MM
    stretched = any(image.scaling == "data_range" for image in images)
    ends = [end for each in volume if each.image.decoded for end in each.place.span]
    made_of = repr([(part.sha256, part.frames) for part in parts])
    changes = {
        "sha256": hashlib.sha256(made_of.encode()).hexdigest(),
        "view": view,
        "parts": tuple(parts),
        "positions": tuple(np.round(depths, 3).tolist()) if spread else (),
        "scaling": "data_range" if stretched else first.scaling,
        "span": (min(ends), max(ends)) if stretched else None,
        "decoded": all(image.decoded for image in images),
        "colour": any(image.colour for image in images),
        "hounsfield": all(image.hounsfield for image in images),
        "burned_in_text": any(image.burned_in_text for image in images),
        "irregularities": tuple(_irregularities(volume, depths)) if spread else (),
    }
    return first.model_copy(update=changes)


def _irregularities(volume: list[Slice], depths: Floats) -> Iterator[Irregularity]:
    path = np.subtract(volume[-1].place.position, volume[0].place.position)
    if np.linalg.norm(np.cross(path, _normal(volume[0]))) > _LEAST_TILT * np.linalg.norm(path):
        yield "tilted"
    steps = np.diff(depths)
    padded = np.pad(steps, 1)
    gaps = (steps > _GAP * np.maximum(padded[:-2], padded[2:])) & (len(steps) > 1)
    if gaps.any():
        yield "gaps"
    if np.ptp(steps[~gaps]) > _LEAST_UNEVENNESS * np.median(steps) + _SAME_PLACE_MM:
        yield "uneven"
