"""Every relative link in the docs, and every page that the source names, leads somewhere."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)\s]+)\)")
MENTION = re.compile(r"\b(?:docs|spec)/[\w/-]+\.md(?:#[\w-]+)?")
PAGES = [
    page for folder in (".", "docs/**", "proofs", "spec") for page in ROOT.glob(f"{folder}/*.md")
]


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub names them: in lower case, without punctuation, and with hyphens for spaces."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(page):
    return [link for link in LINK.findall(prose(page)) if not resolves(link, page)]


def test_links_resolve():
    assert [(page.name, link) for page in PAGES for link in broken_links(page)] == []


def test_every_page_is_linked_from_the_readme():
    linked = {ROOT / link.partition("#")[0] for link in LINK.findall(prose(ROOT / "README.md"))}
    assert set(PAGES) - linked == {ROOT / "README.md"}


def test_pages_named_in_the_source_exist():
    mentions = [
        (file.name, mention)
        for folder in ("exactconley", "tests", "proofs", "benchmarks")
        for file in (ROOT / folder).rglob("*.py")
        for mention in MENTION.findall(file.read_text(encoding="utf-8"))
    ]
    assert mentions
    assert [each for each in mentions if not resolves(each[1], ROOT / "README.md")] == []


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# One, `two`\n[a](#one-two) [b](page.md#three) ![c](gone.png) [d](https://example.org)\n"
        "```\n# three\n[e](ignored.md)\n```\n"
    )
    assert broken_links(page) == ["page.md#three", "gone.png"]
