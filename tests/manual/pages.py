"""The manual's pages, and the fenced blocks on them."""

from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("tutorials/*.md")]


def blocks(page):
    """Each block's language and text."""
    tokens = MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8"))
    return [(token.info, token.content) for token in tokens if token.type in ("fence", "code_block")]


def examples(page, language):
    found = [text for its_language, text in blocks(page) if its_language == language]
    assert found
    return found
