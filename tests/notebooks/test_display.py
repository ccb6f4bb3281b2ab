import inspect
from html.parser import HTMLParser

import polars as pl
import pytest

import plexmine as pm
from plexmine import catalog

HOSTILE = "</td><img src=x onerror=alert(1)> $a$ &amp;"


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.text, self.rows, self._in_cell = set(), "", [], False
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._in_cell = tag in ("td", "th")
        if tag == "tr":
            self.rows.append([])
        elif self._in_cell:
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        self._in_cell = False

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data


def test_users_text_stays_text():
    edges = pl.DataFrame({"source": [HOSTILE], "target": "b", "layer": HOSTILE, HOSTILE: 1})
    graph = pm.load(":memory:", edges=edges, nodes=pl.DataFrame({"node": ["b"], HOSTILE: HOSTILE}))
    result = pm.Result(edges, {HOSTILE: edges}, {HOSTILE: HOSTILE}, (HOSTILE,))
    for shown in (graph, graph.load_report, graph.view(layers=[HOSTILE]), pm.degree(graph), result):
        page = Page(shown)
        assert page.tags <= {"div", "span", "b", "details", "summary", "table", "thead", "tbody", "tr", "th", "td"}
        assert HOSTILE in page.text


def test_a_view_shows_what_it_keeps_in_the_files_time_zone():
    times = ["2020-01-01 00:30", "2021-03-01 09:00", "2021-07-01 10:00", "2020-05-01 12:00"]
    edges = pl.DataFrame({"source": "a", "target": ["b", "c", "d", "b"], "layer": list("xxxy"), "time": times})
    graph = pm.load(":memory:", edges=edges, directed=["y"], time_zone="Asia/Tokyo")
    page = Page(graph.view(since=2021))
    assert "4 nodes, 2 edges, 2 layers" in page.text
    assert page.rows[1:3] == [["x", "undirected", "2", *times[1:3]], ["y", "directed", "0", "", ""]]
    assert [row[:3:2] for row in Page(graph.view(layers=["x"], slices="year")).rows[1:3]] == [
        ["2020", "1"],
        ["2021", "2"],
    ]
    assert "0 nodes, 0 edges" in Page(graph.view(node_filter="false")).text
    assert "1 node, 0 edges, 0 layers" in Page(pm.load(":memory:", nodes=pl.DataFrame({"node": ["a"]}))).text


def test_skipped_rows_show_without_unfolding(tmp_path):
    (tmp_path / "ties.csv").write_text("source,target,weight\na,b,1\nb,c,heavy\nc,d,2\n")
    page = Page(pm.load(":memory:", edges=tmp_path / "ties.csv", skip_bad_rows=True))
    assert "load_report: 1 row skipped" in page.text
    assert page.rows[-1][2:] == ["3", "2", "0", "1"]


def test_decimal_points_stand_in_line_and_no_digit_is_added():
    cells = [row[0] for row in Page(pm.Result(pl.DataFrame({"x": [12.5, 0.12345, -3.0]}))).rows[1:]]
    assert [cell.strip() for cell in cells] == ["12.5", "0.1235", "-3"]
    assert {len(cell.lstrip("-0123456789")) for cell in cells} == {5}


def test_a_result_shows_its_first_rows_its_parts_and_its_notes():
    many = pl.DataFrame({"n": range(5000)})
    page = Page(pm.Result(many, {"members": many.clear()}, {"quality": 0.5}, ("Direction was ignored.",)))
    for text in ("(20 of 5,000 rows)", "quality: 0.5", "Note: Direction was ignored.", '["members"]: 0 rows'):
        assert text in page.text
    assert len(page.rows) == 22


def test_a_summary_that_repeats_the_table_is_left_out():
    table = pl.DataFrame({"measure": ["nodes", "links"], "value": [3, 2]})
    assert "Summary" not in Page(pm.Result(table, summary={"nodes": 3, "links": 2})).text
    assert "Summary" not in Page(pm.Result.from_summary(nodes=3)).text
    assert "Summary" in Page(pm.Result(table, summary={"nodes": 3, "steps": 2})).text


def test_showing_a_generated_network_draws_no_edge():
    generated = pm.erdos_renyi(nodes=1000, mean_degree=4)
    generated.draw = None
    assert "1,000 nodes, about 2,000 edges" in Page(generated).text


def test_signatures_are_real_and_readable():
    assert str(inspect.signature(pm.walktrap)) == (
        "(graph: Graph, *, steps: int = 4, communities: int | None = None) -> Result"
    )
    for function in [pm.Graph.view, pm.load, *(getattr(pm, name) for name in catalog.entries())]:
        assert not any(noise in str(inspect.signature(function)) for noise in ("Annotated", "typing.", "plexmine."))


def test_a_misspelt_analysis_gets_a_guess():
    with pytest.raises(AttributeError, match="Did you mean 'pagerank'"):
        _ = pm.pagernk
