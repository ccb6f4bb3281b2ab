"""A report and a picture, opened from disk in Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
import vl_convert

import plexmine as pm
from tests.reports.networks import MARKUP

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def report_file(file):
    """From the command, in another process and with one thread."""
    path = file.with_name("report.html")
    command = [sys.executable, "-m", "plexmine_cli", "report", file, "--output", path]
    subprocess.run(command, env=os.environ | {"PLEXMINE_THREADS": "1"}, check=True)
    return path


@contextmanager
def opened(browser, path):
    """The page, which must load nothing else, log no error and raise no alert."""
    context, trouble = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.goto(path.as_uri())
    yield page
    assert page.locator("img").count() == 0
    context.close()
    assert trouble == []


def drawn(page):
    """The pictures, once each has its marks."""
    pictures = page.locator(".picture")
    pictures.first.wait_for()
    for picture in pictures.all():
        picture.locator("svg.marks .role-mark > *").first.wait_for(state="attached")
    return pictures


def tooltip(page, mark):
    mark.hover(force=True)
    return page.locator("#vg-tooltip-element.visible").inner_text()


def test_the_same_input_gives_the_same_bytes(file, report_file):
    assert pm.report(pm.open(file)).to_html().encode() == report_file.read_bytes()


def test_the_report_draws_its_charts_and_shows_markup_as_text(browser, report_file):
    with opened(browser, report_file) as page:
        assert drawn(page).count() >= 12
        text = page.locator("main").inner_text()
        assert f"Node “{MARKUP}” has the highest PageRank" in text
        assert f"The layers “{MARKUP}” and “a, b”" in text
        assert f"{MARKUP} = {MARKUP}" in text
        ranking = page.locator("article", has_text="has the highest PageRank")
        assert "</script>" in ranking.locator("svg.marks").text_content()
        assert MARKUP in tooltip(page, ranking.locator(".mark-rect.role-mark path").first)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.pdf().startswith(b"%PDF")


def test_the_browser_draws_what_the_svg_file_has(browser, report_file):
    """The page interprets a chart's expressions, and the renderer of files compiles them."""
    with opened(browser, report_file) as page:
        for picture in drawn(page).all():
            svg = vl_convert.vegalite_to_svg(picture.get_attribute("data-spec"))
            texts = ["".join(each.itertext()) for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]
            assert sorted(picture.locator("svg.marks text").all_text_contents()) == sorted(texts)


@pytest.mark.parametrize(
    ("analysis", "marks"), [("pagerank", "rect"), ("comodo", "rect"), ("layer-summary", "rect"), ("leiden", "symbol")]
)
def test_a_picture_has_tooltips_that_show_markup_as_text(browser, file, tmp_path, cli, analysis, marks):
    assert cli(analysis, file, "--plot", tmp_path / "picture.html").status == 0
    with opened(browser, tmp_path / "picture.html") as page:
        shapes = drawn(page).locator(f".mark-{marks}.role-mark path").all()
        assert any(MARKUP in tooltip(page, shape) for shape in shapes)


def test_the_report_draws_inside_a_notebooks_frame(browser, file, tmp_path):
    made = pm.report(pm.open(file), sections=["centrality"])
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{made._repr_html_()}", "utf-8")
    with opened(browser, tmp_path / "notebook.html") as page:
        assert drawn(page.frame_locator("iframe")).count() >= 2
