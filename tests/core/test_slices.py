from datetime import datetime

import pytest

import plexmine as pm
from plexmine.core.periods import calendar
from tests.contract.networks import firm
from tests.support.graphs import graph_of


def links(graph):
    return graph.adjacency().toarray().round(9).tolist()


@pytest.mark.parametrize("directed", [False, True, ["advice"]])
def test_a_slice_is_the_window_of_its_period(directed):
    graph = pm.load(":memory:", edges=firm()[0], directed=directed)
    sliced = graph.view(slices="year")
    assert [layer.name for layer in sliced.layers] == ["2020", "2021", "2022"]
    for year in (2020, 2021, 2022):
        assert links(sliced.view(layers=[str(year)])) == links(graph.view(since=year, until=year + 1))
    advice = graph.view(layers=["advice"], since="2021-11", until="2022-02", slices="month")
    assert advice.sql("SELECT DISTINCT layer FROM edges ORDER BY 1")["layer"].to_list() == [
        "2021-11",
        "2021-12",
        "2022-01",
    ]
    assert links(advice) == links(graph.view(layers=["advice"], since="2021-11", until="2022-02"))


def test_slices_follow_the_data_and_keep_empty_periods():
    columns = ("source", "target", "time")
    graph = graph_of([("a", "b", "2020-02-01"), ("b", "c", "2020-08-01")], columns=columns)
    assert [layer.name for layer in graph.view(slices="quarter").layers] == ["2020-Q1", "2020-Q2", "2020-Q3"]
    with pytest.raises(pm.PlexmineError, match="limit is 10,000"):
        graph.view(slices="minute")
    with pytest.raises(pm.PlexmineError, match="needs edges with times"):
        graph_of([("a", "b")]).view(slices="year")


def test_an_edge_is_in_every_slice_in_which_it_is_alive():
    rows = [("a", "b", "2020-06-01", "2022-01-01"), ("b", "c", "2022-05-01", None)]
    graph = graph_of(rows, columns=("source", "target", "time", "end_time"))
    assert graph.view(slices="year").edges().select("source", "layer").rows() == [
        ("a", "2020"),
        ("a", "2021"),
        ("b", "2022"),
    ]


def test_periods_follow_the_time_zone():
    days = calendar(datetime(2021, 10, 30, 23), datetime(2021, 10, 31, 23, 30), "day", "Europe/Berlin")
    assert days.rows() == [
        ("2021-10-31", datetime(2021, 10, 30, 22), datetime(2021, 10, 31, 23)),
        ("2021-11-01", datetime(2021, 10, 31, 23), datetime(2021, 11, 1, 23)),
    ]
    hours = calendar(datetime(2021, 10, 31, 0), datetime(2021, 10, 31, 1), "hour", "Europe/Berlin")
    assert hours["period"].to_list() == ["2021-10-31 02:00+02:00", "2021-10-31 02:00+01:00"]


def test_narrowing_slices(demo):
    chosen = demo.view(slices="year").view(layers=[2020, 2021])
    assert [layer.name for layer in chosen.view(since=2021).layers] == ["2021"]
    with pytest.raises(pm.PlexmineError, match="None of the slices"):
        chosen.view(since=2023)
    with pytest.raises(pm.PlexmineError, match="Choose slices with layers"):
        chosen.view(edge_filter="layer = '2020'")


@pytest.mark.parametrize(("last_start", "months"), [(1, ["2024-01"]), (2, ["2024-01", "2024-02"])])
def test_an_end_on_a_boundary_opens_no_slice_but_a_start_does(last_start, months):
    edges = [("a", "b", datetime(2024, 1, 5), datetime(2024, 2, 1)), ("b", "c", datetime(2024, last_start, 1), None)]
    sliced = graph_of(edges, columns=("source", "target", "time", "end_time")).view(slices="month")
    assert [layer.name for layer in sliced.layers] == months
