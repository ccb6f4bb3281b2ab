"""What can be checked without running an example."""

import re
from itertools import pairwise
from urllib.parse import unquote

import duckdb

from plexmine import catalog
from tests.support.pages import LANGUAGES, PAGES, ROOT, examples, table_rows, tokens

README, QUESTIONS = ROOT / "README.md", ROOT / "docs/questions.md"
ALL_PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def links(page):
    """The file and the anchor of each link or picture within the project."""
    addresses = [token.attrs.get("href") or token.attrs.get("src") for token in inline(page)]
    local = [unquote(address).partition("#") for address in addresses if address and "://" not in address]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in local]


def anchors(page):
    """As GitHub makes them."""
    titles = [token.content for before, token in pairwise(tokens(page)) if before.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def names(page):
    return {token.content for token in inline(page) if token.type == "code_inline"}


def test_links_lead_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in ALL_PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_every_page_and_the_pages_link_all_the_rest():
    assert set(PAGES) - {target for target, _ in links(README)} == {README}
    linked = {target for page in ALL_PAGES for target, _ in links(page) if target != page}
    assert {*ALL_PAGES, *ROOT.glob("docs/images/*")} - linked <= {README}


def test_every_analysis_answers_a_question():
    assert catalog.entries().keys() - names(QUESTIONS) == set()
    assert {name for name in names(QUESTIONS) if re.fullmatch("[a-z_]{2,}", name)} <= catalog.entries().keys()


def test_every_analysis_is_on_a_topic_page():
    topics = [
        page for page in PAGES[1:] if not page.stem.startswith(("questions", "from-", "pictures", "architecture"))
    ]
    assert catalog.entries().keys() - set().union(*map(names, topics)) == set()


def test_no_example_escapes_under_another_language():
    used = {(page.name, token.info) for page in PAGES for token in tokens(page) if token.type == "fence"}
    assert [each for each in used if each[1] not in (*LANGUAGES, "text", "")] == []


def test_nearly_all_examples_run():
    left_out = ["not run" in example.marks for page in PAGES for example in examples(page)]
    assert sum(left_out) <= len(left_out) / 10


def test_the_file_format_page_names_what_a_file_holds(demo_file):
    rows = {row[0].strip("`"): row[1] for row in table_rows(ROOT / "docs/file-format.md")}
    with duckdb.connect(demo_file, read_only=True) as connection:
        tables = connection.sql("SELECT 'store.' || table_name FROM duckdb_tables() WHERE schema_name = 'store'")
        assert {name for name in rows if name.startswith("store.")} == {name for (name,) in tables.fetchall()}
        for view in ("layers", "runs"):
            assert re.findall(r"`(\w+)`", rows[view]) == connection.sql(f"FROM {view}").columns
