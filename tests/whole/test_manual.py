"""The manual's links lead somewhere, and it names every benchmark and every command."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from overread.operations.registry import COMMANDS

ROOT = Path(__file__).parents[2]
DOCS = sorted((ROOT / "docs").glob("*.md"))
FENCED = re.compile(r"^ *```.*?\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
INLINE = re.compile(r"`([^`]+)`")


def read(path):
    return path.read_text(encoding="utf-8")


def anchors(text):
    """As GitHub makes them: a heading that recurs gets -1, -2 and so on."""
    seen = Counter()
    for heading in re.findall(r"^#+ +(.+)$", FENCED.sub("", text), re.MULTILINE):
        slug = re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def broken_links(page):
    prose = INLINE.sub("", FENCED.sub("", read(page)))
    for link in re.findall(r"\]\(([^)\s]+)[^)]*\)", prose):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (parts.fragment and parts.fragment not in anchors(read(target))):
            yield link


def commands_named(text):
    """The first word or two of each piece of code. `tool add|set` names two commands."""
    lines = [line for block in FENCED.findall(text) for line in block.splitlines()]
    for code in (*lines, *INLINE.findall(FENCED.sub("", text))):
        words = code.replace("\\|", "|").strip().removeprefix("overread ").split()
        yield from words[:1]
        for verbs in words[1:2]:
            yield from (f"{words[0]} {verb}" for verb in verbs.split("|"))


@pytest.mark.parametrize("page", [ROOT / "README.md", *DOCS], ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_page_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The audit's `speed`\n```\n# Comment\n```\n"
        "[a](#the-audits-speed) [b](page.md#comment) ![c](gone.png) `[d](code.md)`\n"
    )
    assert list(broken_links(page)) == ["page.md#comment", "gone.png"]


def test_every_benchmark_is_named_in_the_measurements():
    folder = ROOT / "tests" / "benchmarks"
    scripts = {script.name for script in folder.glob("*.py") if "__main__" in read(script)}
    named = set(re.findall(r"\w+\.py\b", read(ROOT / "docs" / "measurements.md")))
    assert scripts
    assert scripts - named == set()


def test_every_command_is_named_in_the_docs():
    named = {name for page in DOCS for name in commands_named(read(page))}
    assert set(COMMANDS) - named == set()
