"""What holds for every picture of every analysis."""

import json
import re
from xml.etree import ElementTree

import polars as pl
import pytest

import plexmine as pm
from tests.contract.networks import firm
from tests.contract.running import ANALYSES, rows_or_a_reason, run

WITHOUT_A_PICTURE = {"edge_records", "hypergraph", "assortativity"}  # the last, of a number


@pytest.fixture(scope="module")
def graph():
    edges, nodes = firm()
    return pm.load(":memory:", edges=edges, nodes=nodes, directed=["advice"])


def shown_text(picture):
    """Every text of the rendered picture, which must have marks that stand somewhere."""
    svg = picture.to_svg()
    assert re.search(r"role-mark[^>]*>\s*<(path|line|rect|text)", svg), "nothing was drawn"
    assert not re.search(r"\b(NaN|undefined|Infinity)\b", svg)
    return ["".join(element.itertext()) for element in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize("name", ANALYSES)
def test_the_default_picture_renders(name, graph):
    result = run(name, graph)
    assert bool(result.plot_kinds()) != (name in WITHOUT_A_PICTURE)
    if result.plot_kinds():
        assert shown_text(result.plot())


@pytest.mark.stress
@pytest.mark.parametrize("name", ANALYSES)
def test_every_kind_is_valid_and_the_same_from_a_saved_result(name, graph):
    result = run(name, graph).save(f"saved_{name}")
    saved = graph.result(f"saved_{name}")
    assert saved.plot_kinds() == result.plot_kinds()
    for kind in result.plot_kinds():
        picture = result.plot(kind)
        spec = json.loads(json.dumps(picture.to_dict(), allow_nan=False))
        type(picture.chart).validate(spec)
        assert shown_text(picture) == shown_text(saved.plot(kind)), kind


@pytest.fixture(scope="module")
def oddly_named():
    """Names that mean something to HTML, to Vega's expressions or to every JavaScript object."""
    edges, nodes = firm()
    odd = ["constructor", "__proto__", "toString", "</script><b>", "a'b\"c\\", "a.b[0]"]
    ids = {f"n{10 + place}": name for place, name in enumerate(odd)}
    edges = edges.with_columns(
        pl.col("source", "target").replace(ids), pl.col("channel").replace({"mail": odd[0], "phone": odd[4]})
    )
    extra = edges.head(150).with_columns(layer=pl.Series(odd * 25))
    nodes = nodes.with_columns(
        pl.col("node").replace(ids), pl.col("team").replace(["red", "green", "blue"], [odd[0], odd[1], odd[4]])
    )
    return pm.load(":memory:", edges=pl.concat([edges, extra]), nodes=nodes, directed=["advice"])


@pytest.mark.stress
@pytest.mark.parametrize("name", ANALYSES)
def test_odd_names_stay_text_in_every_kind(name, oddly_named):
    result = rows_or_a_reason(name, oddly_named)
    for kind in result.plot_kinds() if result else ():
        assert shown_text(result.plot(kind)), kind
