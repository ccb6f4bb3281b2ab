import itertools

import networkx as nx
import pytest

from tests.plots.drawings.reading import HOSTILE, hostile_graph
from tests.reports.test_browser import browser, opened
from tests.support.graphs import graph_of

__all__ = ["browser"]
pytestmark = pytest.mark.browser


def test_tooltips_are_text_even_of_an_attribute_called_image(browser, tmp_path):
    hostile_graph().plot(colour=HOSTILE).save(tmp_path / "hostile.html")
    with opened(browser, tmp_path / "hostile.html") as page:
        page.locator(".circles_marks path").first.hover()
        tooltip = page.locator("#vg-tooltip-element")
        assert tooltip.locator("h2").inner_text() == HOSTILE
        assert "picture.png" in tooltip.inner_text()


def test_labels_in_a_real_font_do_not_overlap(browser, tmp_path):
    names = [f"{word} {number}" for number, word in enumerate(["William Wow", "illicit", "Émile", "MAMMOTH"] * 9)]
    graph = graph_of(nx.karate_club_graph().edges, {"node": range(34), "name": names[:34]})
    graph.plot(label="name").save(tmp_path / "club.html")
    with opened(browser, tmp_path / "club.html") as page:
        page.wait_for_selector(".labels_marks text")
        boxes = page.locator(".labels_marks text").evaluate_all("all => all.map(each => each.getBoundingClientRect())")
    assert len(boxes) >= 30
    for one, other in itertools.combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) < 3  # a text's box is higher than its letters
