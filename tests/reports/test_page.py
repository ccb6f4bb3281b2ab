"""The page and its file."""

import html
import sys
from functools import wraps
from html.parser import HTMLParser

import pytest

import plexmine as pm
from tests.reports.networks import MARKUP
from tests.support.graphs import graph_of


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag not in ("script", "style"):
            self.texts.append(data)


@pytest.fixture(scope="module")
def made(file):
    return pm.report(pm.open(file))


def test_findings_come_first_and_each_has_its_test_picture_table_and_command(made):
    text, found = made.to_html(), made.table.filter(verdict="finding")
    first, *cards = text.split("<article")
    assert found.height >= 8
    assert all(html.escape(sentence) in first for sentence in found["sentence"])
    for card, row in zip(cards, made.table.rows(named=True), strict=True):
        assert all(html.escape(each) in card for each in [row["sentence"], row["evidence"], *row["commands"]])
        if row["verdict"] == "finding":
            assert 'class="picture"' in card
            assert "<table>" in card
            assert row["commands"]
    assert found["p_value"].max() < 0.005
    assert "A picture is missing" not in text
    assert "Significant (p &lt; 0.005)" in text
    assert "Significant (p &lt; 0.05)" not in text


def test_users_text_stays_text_and_nothing_points_outside(made, file):
    page = Page(made.to_html())
    assert [tag for tag, _ in page.tags if tag in ("script", "img")] == ["script"]
    assert any(f"Node “{MARKUP}” has the highest PageRank" in text for text in page.texts)
    targets = [value for _, attributes in page.tags for name, value in attributes.items() if name in ("href", "src")]
    assert all(target.startswith(("#", "data:")) for target in targets)
    assert str(file.parent) not in made.to_html()


def test_a_notebook_gets_the_page_in_a_frame(made):
    [(tag, attributes)] = Page(made._repr_html_()).tags
    assert (tag, attributes["srcdoc"]) == ("iframe", made.to_html())
    assert "allow-same-origin" not in attributes["sandbox"]


def test_the_command_takes_sections_and_a_view(file, tmp_path, cli):
    output = tmp_path / "part.html"
    assert cli("report", file, "--output", output, "--sections", "descriptions", "--until", "2021-04").status == 0
    text = "".join(Page(output.read_text("utf-8")).texts)
    assert "plexmine comodo net.duckdb --until '2021-04-01 00:00:00+00:00'" in text
    assert "--sections descriptions --output report.html" in text
    assert "Who is central" not in text
    assert (
        output.read_bytes().decode()
        == pm.report(pm.open(file).view(until="2021-04"), sections=["descriptions"]).to_html()
    )
    assert "Did you mean 'layers'" in cli("report", file, "--output", output, "--sections", "layer").stderr


def test_a_failure_says_why_and_the_rest_goes_on(file, monkeypatch):
    @wraps(pm.comodo)
    def broken(graph, **options):
        raise OSError(f"cannot read {file}")

    monkeypatch.setattr(sys.modules[pm.comodo.__module__], "comodo", broken)
    made = pm.report(pm.open(file), sections=["descriptions", "layers"])
    assert made.table["verdict"].to_list() == ["description", "finding", "failed"]
    assert repr(made).endswith("Could not examine described communities. OSError: cannot read net.duckdb")


def test_weights_that_one_analysis_refuses_do_not_stop_the_others():
    graph = graph_of([(node, (node + step) % 16, 1e300) for node in range(16) for step in (1, 2)])
    table = pm.report(graph, sections=["overview", "communities"]).table
    assert set(table.filter(verdict="failed")["section"]) == {"communities"}
    assert "Scale the weights" in table["evidence"][-1]


def test_no_database_or_input_is_replaced(tmp_path, cli):
    edges, database = tmp_path / "edges.html", tmp_path / "db.html"
    edges.write_text("source,target\na,b\n")
    graph = pm.load(database, edges=f"FROM read_csv('{edges}')")
    for path, reason in [(edges, "input"), (database, "database"), (tmp_path / "report.pdf", "must end in .html")]:
        before = path.exists() and path.read_bytes()
        outcome = cli("report", database, "--output", path)
        assert (outcome.status, reason in outcome.stderr) == (2, True)
        with pytest.raises(pm.PlexmineError, match=reason):
            pm.report(graph, sections=["layers"]).save(path)
        assert (path.exists() and path.read_bytes()) == before
