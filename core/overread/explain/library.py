"""The site's own images, from which the prior learns and with which a case is compared."""

import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from overread.domain.cases import pseudonym
from overread.domain.errors import InputError
from overread.domain.grounding import SimilarCase
from overread.domain.tools import ModelVersion
from overread.explain.alignment import aligned, looks_of
from overread.explain.filters import in_the_colours_of, resized
from overread.explain.judge import Judge
from overread.explain.kept import Kept
from overread.explain.prior import STRIDE, Prior, fit_prior
from overread.explain.reading import Looker
from overread.imaging.faults import ImageFault
from overread.inference.features import tap_features
from overread.jobs.explain_orders import Example, PriorFitted, Shown, Site
from overread.jobs.job import Progress
from overread.shifts.tone import luminance

_SMALLEST_SIDE, _LARGEST_SIDE = 64, 224
_DONORS, _DONORS_TRIED = 6, 12
_SIMILAR_OF_EACH_CLASS = 2
_FEWEST_FOR_A_PRIOR = 8


@dataclass(frozen=True, eq=False)
class _Stock:
    members: list[int]
    """The positions of those that could be read."""
    images: Tensor
    outlines: Tensor
    """Both are bytes."""


class Library:
    def __init__(self, site: Site, looker: Looker, device: torch.device) -> None:
        self._site, self._looker, self._device = site, looker, device
        side = max(looker.spec.size)
        scale = min(max(side, _SMALLEST_SIDE), _LARGEST_SIDE) / side
        self.size = [STRIDE * max(1, round(at * scale / STRIDE)) for at in looker.spec.size]
        self.examples: list[Example] = []
        self._features: Tensor | None = None

    def read(self) -> Generator[Progress, None, None]:
        self._stock = stock = yield from self._stocked(self._site.examples)
        self.examples = [self._site.examples[at] for at in stock.members]
        if not self.examples:
            raise InputError(
                "None of the images to learn from can be read. Connect their folder again."
            )
        pairs = zip(stock.images.split(32), stock.outlines.split(32), strict=True)
        self._looks = torch.cat([looks_of(one / 255, other / 255) for one, other in pairs])

    def as_its_own(self, image: Tensor) -> Tensor:
        """At the library's size, and with its channels."""
        small, channels = resized(image, self.size), self._stock.images.shape[1]
        return luminance(small) if channels == 1 else small.expand(-1, 3, -1, -1)

    def fitted_prior(self) -> Generator[Progress, None, tuple[Prior, PriorFitted] | None]:
        if len(self.examples) < _FEWEST_FOR_A_PRIOR:
            return None
        kept = self._kept("prior", self.examples, self._site.prior_steps)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            prior = Prior(self._stock.images.shape[1])
        prior.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if tensors := kept.read():
            seconds = float(tensors.pop("seconds"))
            prior.load_state_dict(tensors)
        else:
            began = time.monotonic()
            for share in fit_prior(prior, self._stock.images, self._site.prior_steps):
                yield Progress("Fitting the prior to the site's images, once", share)
            seconds = time.monotonic() - began
            kept.write({**prior.state_dict(), "seconds": torch.tensor(seconds)})
        unseen = (yield from self._stocked(self._site.selection)).images
        error = prior.error(self.as_its_own(unseen / 255).to(self._device)) if len(unseen) else None
        return prior.requires_grad_(False), PriorFitted(error, round(seconds, 1))

    def describe(self, model: ModelVersion, judge: Judge) -> Generator[Progress, None, None]:
        """Readies `similar` to compare by the model's own features, where those can be had."""
        self._tap = tap_features(judge.plain, judge.card.input.shape)
        if self._tap is None or all(at.has_finding is None for at in self.examples):
            return
        kept = self._kept("features", self.examples, model.sha256, model.card.loading)
        if not (tensors := kept.read()):
            rows: list[Tensor] = []
            for done, batch in enumerate(batches := self._stock.images.split(8)):
                yield Progress("Describing the site's images, once", done / len(batches))
                rows.append(self._described(batch / 255))
            kept.write(tensors := {"features": torch.cat(rows)})
        self._features = tensors["features"]

    @property
    def compares_features(self) -> bool:
        return self._features is not None

    def similar(self, case: Shown, image: Tensor) -> list[tuple[SimilarCase, Tensor]]:
        """The nearest labelled cases with the finding, and without."""
        small = self.as_its_own(image).cpu()
        if self._features is None:
            known, own = self._looks[:, 0].flatten(1), looks_of(small, None).flatten(1)
        else:
            known, own = self._features, self._described(small)
        centre = known.mean(dim=0)
        likeness = functional.cosine_similarity(known - centre, own - centre)
        order = self._of_others(case, likeness.argsort(descending=True).tolist())
        nearest = [
            [at for at in order if self.examples[at].has_finding is side][:_SIMILAR_OF_EACH_CLASS]
            for side in (True, False)
        ]
        return [
            (_similar(self.examples[at], float(likeness[at])), self._stock.images[at, None] / 255)
            for at in order
            if at in nearest[0] + nearest[1]
        ]

    def donors(
        self, case: Shown, image: Tensor, anatomy: Tensor | None, *, flagged: bool
    ) -> Tensor | None:
        """Other patients on whom the model makes that call, laid over the image. Those whose
        label says otherwise serve only if there is nobody else. To remove a finding, those who
        have another, which would take its place, serve only if the normal ones are few."""
        called = [at for at, each in enumerate(self.examples) if each.flagged == flagged]
        called = self._of_others(case, called)
        agreed = [at for at in called if self.examples[at].has_finding in (None, flagged)]
        normal = [at for at in agreed if self.examples[at].called_normal]
        if not (members := normal if len(normal) >= _DONORS_TRIED else agreed or called):
            return None
        target = looks_of(image, anatomy if self._looks[members, 1].any() else None)
        looks = self._looks[members, : target.shape[1]].to(self._device)
        nearest = (looks - target).square().mean(dim=(1, 2, 3)).argsort()[:_DONORS_TRIED]
        images = self._stock.images[torch.tensor(members)[nearest.cpu()]].to(self._device) / 255
        laid = aligned(in_the_colours_of(image, images), looks[nearest], target, _DONORS)
        return resized(laid, image.shape[2:])

    def _of_others(self, case: Shown, positions: list[int]) -> list[int]:
        return [
            at
            for at in positions
            if self.examples[at].patient != case.patient
            and self.examples[at].source.sha256 != case.source.sha256
        ]

    def _described(self, images: Tensor) -> Tensor:
        assert self._tap
        return torch.tensor(
            self._tap.features_and_scores(resized(images, self._looker.spec.size))[0]
        )

    def _kept(self, kind: str, images: Sequence[Shown], *more: object) -> Kept:
        names = [(at.source.sha256, at.slice) for at in images]
        return Kept(self._site.cache, kind, names, self._looker.spec, more)

    def _stocked(self, wanted: Sequence[Shown]) -> Generator[Progress, None, _Stock]:
        segmenter = self._looker.segmenter
        kept = self._kept("images", wanted, segmenter and (segmenter.sha256, segmenter.card))
        if tensors := kept.read():
            return _Stock(tensors["members"].tolist(), tensors["images"], tensors["outlines"])
        members, images, outlines = [], [], []
        for at, shown in enumerate(wanted):
            yield Progress("Reading the site's images, once", at / len(wanted))
            try:
                seen = self._looker.see(shown)
            except ImageFault:
                continue
            outline = seen.anatomy.mask if seen.anatomy else torch.zeros_like(seen.image[:, :1])
            members.append(at)
            images.append((resized(seen.image, self.size) * 255).round().byte())
            outlines.append((resized(outline, self.size) * 255).round().byte())
        if not members:
            return _Stock([], torch.zeros(0), torch.zeros(0))
        channels = max(each.shape[1] for each in images)
        images = [each.expand(-1, channels, -1, -1) for each in images]
        stock = _Stock(members, torch.cat(images), torch.cat(outlines))
        if len(members) == len(wanted):
            own = {"images": stock.images, "outlines": stock.outlines}
            kept.write(own | {"members": torch.tensor(members)})
        return stock


def _similar(example: Example, similarity: float) -> SimilarCase:
    return SimilarCase(
        file=example.file,
        case=pseudonym(example.source.sha256, example.slice),
        has_finding=bool(example.has_finding),
        score=example.score,
        similarity=similarity,
        printable=example.printable,
    )
