"""Drawings of networks, and which results have one.

Only this file is imported for other pictures, since the layout needs numba and scipy.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import polars as pl

from plexmine.core.result import Result
from plexmine.plots.kinds import picture

_DESCRIBED = ("comodo", "copam", "dcm", "gamer", "label_communities", "mimag", "scpm")
_DERIVED = ("project", "similarity_graph", "aggregate_layers", "agm")
_FEW_PATHS = 12
_FIRST, _UNLESS_NAMED, _SECOND, _LAST = -1, 5, 1, 20


def _offer(kind: str, function: str, test: Callable[[Result], Any], place: int, *analyses: str) -> None:
    module, name = function.split(".")

    def draw(result: Result) -> Any:
        return getattr(import_module(f"{__name__}.{module}"), name)(result)

    def suits(result: Result) -> bool:
        return result.graph is not None and not result.graph.distributed and bool(test(result))

    picture(kind, of=analyses, when=suits, place=place)(draw)


def _has_communities(result: Result) -> bool:
    return result.table.columns[:2] == ["node", "community"] or _is_by_layer(result)


def _is_by_layer(result: Result) -> bool:
    return result.table.columns[:3] == ["node", "layer", "community"]


def _is_multiplex(result: Result) -> bool:
    """Whether its communities were found in several layers or slices."""
    named = ("aggregate_communities", "layer_consensus", "multi_objective", "mux_licod", "multiplex_infomap")
    if _is_by_layer(result):
        return result.table["layer"].n_unique() > 1
    return _has_communities(result) and result.run is not None and result.run.analysis in named and _has_layers(result)


def _has_layers(result: Result) -> bool:
    assert result.graph is not None
    view = result.run.view if result.run else {}
    return "slices" in view or len(view.get("layers") or result.graph.contents.layers) > 1


def _has_paths(result: Result) -> bool:
    return result.table.schema.get("path") == pl.List and result.table["path"].count() > 0


def _has_scores(result: Result) -> bool:
    table = result.table
    is_score = (
        table.width > 1 and table.dtypes[1].is_numeric() and table.columns[1] not in ("community", "role", "rank")
    )
    return table.columns[0] == "node" and is_score and table["node"].n_unique() == table.height


_offer("network", "subgraphs.center_piece", len, _FIRST, "center_piece")
_offer("network", "subgraphs.local_community", len, _FIRST, "local_community")
_offer("network", "subgraphs.fraud_rings", lambda result: len(result["cores"]), _FIRST, "netprobe")
_offer("network", "subgraphs.predicted_links", len, _LAST, "predict_links", "link_rules")
_offer("network", "subgraphs.paths", lambda result: _has_paths(result) and len(result) <= _FEW_PATHS, _FIRST)
_offer("network", "subgraphs.paths", _has_paths, _LAST)
_offer("network", "communities.described", len, _SECOND, *_DESCRIBED)
_offer("network", "communities.explained", lambda result: "members" in result.parts, _SECOND, "explain_communities")
_offer("layers", "layers.layer_partition", _is_multiplex, _UNLESS_NAMED)
_offer("network", "communities.partition", _has_communities, _UNLESS_NAMED)
_offer("layers", "layers.layer_partition", lambda result: _has_communities(result) and _has_layers(result), _LAST)
_offer("network", "whole.derived", len, _UNLESS_NAMED, *_DERIVED)
_offer("network", "subgraphs.scores", _has_scores, _LAST)
