"""The words at the head of an exported policy, and the line at its foot that marks it as ours."""

import hashlib
from collections.abc import Iterator
from textwrap import fill

from overread.domain import catalogue, wording
from overread.domain.policy import Policy
from overread.domain.version import __version__
from overread_models.card import ModelCard

NO_SHIFTS = "The policy holds no shift: the audit found no failure that training with one may mend."
WIDTH = 100
_PROSE_WIDTH = 88
_SEAL = "\n# Overread replaces this file only while it is unedited. Checksum: {}\n"
# Linters take the first four for mistakes, and a double quote could end the docstring.
_PLAIN = str.maketrans('×−–’"', "x--''")


def header(policy: Policy, card: ModelCard, subject: str) -> str:
    """The file's docstring. Whatever the names in it hold, they stay text."""
    body = "\n\n".join(_paragraphs(policy, card, subject))
    return f'{"r" if chr(92) in body else ""}"""{body}\n"""\n'


def sealed(code: str) -> str:
    return code + _SEAL.format(hashlib.sha256(code.encode()).hexdigest()[:16])


def is_unedited_export(text: str) -> bool:
    return text == sealed(text[: -len(sealed(""))])


def _paragraphs(policy: Policy, card: ModelCard, subject: str) -> Iterator[str]:
    yield f"An augmentation policy, written by Overread {__version__} (MIT licence)."
    facts = {"Audit": policy.audit, "Model": subject, "Architecture": card.architecture}
    yield "\n".join(_wrapped(f"{name}: {fact}", 4) for name, fact in facts.items() if fact)
    yield _wrapped("It needs torch and torchvision, and defines two pipelines, at its end:")
    yield "\n".join(_bullet(text) for text in _pipelines(card))
    yield _wrapped(_input_text(card))
    if policy.shifts:
        yield _wrapped(
            f"{policy.untouched:.0%} of the images are left untouched. The others get each shift, "
            "in this order, with its chance and at a level drawn evenly from its range:"
        )
        yield "\n".join(_bullet(text) for text in _shifts(policy))
    else:
        yield _wrapped(NO_SHIFTS)
    if policy.left_out:
        yield "Left out:"
        yield "\n".join(_bullet(f"{at.shift}: {at.reason}") for at in policy.left_out)
    yield _wrapped(
        "The shifts are simulations, and masks and boxes do not follow them. This file does not "
        "show that training with it helps: audit the retrained model, on other patients."
    )


def _pipelines(card: ModelCard) -> Iterator[str]:
    spec = card.input
    size = " x ".join(map(str, spec.shape))
    taken = "a tensor of (channels x) slices x rows x columns"
    yield (
        f"`policy` takes {taken if spec.depth else 'a PIL image or a tensor'}, brings it to {size} "
        "and shifts it. It gives floats in 0-1, with one channel if the input has no colour."
    )
    turned = ", with rows and columns exchanged" if card.loading.transposed else ""
    yield (
        f"`train_transform` goes on to the network's {wording.count(spec.channels, 'channel')} "
        f"and normalisation{turned}. Give it to the training set, and not to the validation set."
    )


def _input_text(card: ModelCard) -> str:
    scale = wording.intensity_text(card.input)
    return (
        "Give them 8-bit pixels, or floats from 0 (black) to 1 (white), scaled as the model's card "
        f"says: {scale if card.input.window else scale.lower()}."
    )


def _shifts(policy: Policy) -> Iterator[str]:
    for entry in policy.shifts:
        info = catalogue.shift(entry.shift)
        levels = f" ({text})" if (text := info.range_text(entry.low, entry.high)) else ""
        yield f"{info.name}{levels}, chance {entry.probability:.0%}. {entry.reason} {info.cause}"


def _bullet(text: str) -> str:
    return _wrapped(f"- {text}", 2)


def _wrapped(text: str, hanging: int = 0) -> str:
    plain = "".join(at if at.isprintable() else " " for at in text).translate(_PLAIN)
    return fill(
        " ".join(plain.split()),
        _PROSE_WIDTH,
        subsequent_indent=" " * hanging,
        break_on_hyphens=False,
    )
